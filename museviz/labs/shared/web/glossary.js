// Every term and symbol that the pages use, and the tooltip that explains one on hover, focus or tap.
import { clamp, h } from "./dom.js";

const OF_TABLES = {
  AD: "Accumulative discriminability: how far apart the classes lie in the features so far, for their spread.",
  "Wilks’ lambda": "The share of the features’ scatter that the classes leave unexplained. Lower is better.",
  ITID: "The way of training that brings in features a group at a time, and grows a small network for each group.",
  ILIA2: "A last network on top of all the others. It reads every feature, and the outputs so far.",
  "sub-network": "The part of the network that is added for one group of features.",
  "direct links": "Weights that lead straight from the inputs to the classes, past the units.",
  epoch: "One pass over all the training rows.",
  "training error":
    "The share of the training rows that the network gets wrong. In the first pass, it decides the groups.",
  "validation error": "The error on rows that are held back from training. It decides when to stop and what to prune.",
};

export const GLOSSARY = {
  unit: "One artificial neuron. In MUSE-RNN its answer depends on a row’s distance from a line, or a flat plane, of its own.",
  layer:
    "In MUSE-RNN, a whole small network from the inputs to the classes, which stands beside the others. In most networks, one stage of units that feeds the next.",
  winner: "The layer whose answer counts, marked ★. It is the only one that learns; the others are frozen.",
  frozen: "A layer that is not the winner. It does not learn, so it keeps what it knew.",
  score:
    "A number from 0 to 1 that rises by ε when a layer is right, and falls by ε when it is wrong. The highest wins.",
  concept: "The rule that links a row’s features to its label.",
  drift: "A change of concept: the same features begin to go with other labels.",
  warning: "The error has risen, but the test is not sure that the concept has changed.",
  recall: "A frozen layer takes over again and stays in charge, as it does when its concept comes back.",
  pruning: "Taking a unit out of the net.",
  bias: "How far the layer’s answer for an average row lies from the label. In the paper’s model, a rise calls for another unit.",
  variance:
    "An estimate of how much the layer’s answer swings with its input. In the paper’s model, a rise calls for pruning.",
  underfitting: "The net is too simple for the concept.",
  overfitting: "The net follows noise in the rows, and not only the concept.",
  saliency: "How much the layer’s answers would change without a unit, once the others had made up for it.",
  bend: "The share of recent rows on which a straight border would answer otherwise than the layer does.",
  base: "The number of units that a layer keeps even for a straight border.",
  "Hoeffding bound":
    "The rise in error that chance exceeds with a probability of at most α. It assumes independent errors, so “Cautious alarms” widens it where they come in runs.",
  threshold: "The value at which a test fires.",
  window: "A stretch of rows, 1,000 by default. The paper’s drift test runs at the end of each.",
  μ: "The mean of the signal so far. The signal is the bias for growth, and the variance for pruning.",
  σ: "The standard deviation of the signal so far.",
  μ_min: "The lowest mean that the signal has had since its test last fired.",
  σ_min: "The lowest standard deviation that the signal has had since its test last fired.",
  π: "How many times σ_min the bias may stand above μ_min before a unit is born. It falls from 2 towards 0.7 as the bias grows.",
  χ: "Twice this is how many times σ_min the variance may stand above μ_min before a unit is pruned. It falls from 2 towards 0.7 as the variance grows.",
  ψ_new: "The score of the layer that takes over.",
  ψ_old: "The score of the layer that was the winner.",
  η: "How strongly a unit’s answer changes with the distance from its line.",
  α: "The chance of a false alarm that the drift test allows at one cut.",
  ε: "How far one row moves a layer’s score.",
  "y(t−1)":
    "The label of the row before, or the net’s own guess at it until that label arrives. This input makes the net recurrent.",
  accuracy: "The share of rows that the model answered rightly. Each row is answered before its label is known.",
  "no-change": "The accuracy of simply repeating the last label that has arrived. A model should beat it.",
  majority: "The accuracy of always answering the class that has been most common so far.",
  "κ-temporal": "The share of the no-change baseline’s mistakes that the model avoids. Below 0, it does worse.",
  Kappa: "The gain over guessing with the same class shares. It is 0 for guessing, and 1 with no mistakes.",
  "Balanced accuracy": "The mean of the accuracies on each class, so that a rare class counts as much as any.",
  "Macro F1": "The mean over the classes of F1, which is high only if a class is both found and rarely named wrongly.",
  AUC: "How often a row of a class gets a higher probability of it than another row does. Guessing gives 0.5.",
  "Log loss": "The mean of −log of the probability given to the true label. Lower is better.",
  "Calibration error": "The mean gap between how sure the model was and how often it was right. Lower is better.",
  "false alarm": "An alarm that follows no true drift closely, or that repeats an earlier alarm for the same drift.",
  dormant:
    "A unit that hardly responds to any row: its mean absolute activation is at most 2.5% of its layer’s mean. It passes almost nothing on.",
  "effective rank":
    "Roughly, how many independent patterns a layer’s units give. It falls when units go dormant or copy each other.",
  "usual value": "The mean of a part or a feature over the 1,000 rows before.",
  "log odds":
    "The logarithm of how many times likelier the model held one class than another. 0 is a tie, and 1 is about 2.7 to 1.",
  "same again": "The tuned model’s lean towards the last label, by one learned weight that all classes share.",
  ...OF_TABLES,
  ablation: "A run with one of the model’s mechanisms switched off, to see what that mechanism is worth.",
  seed: "The number that decides a run’s random weights. The same seed gives the same run.",
};
GLOSSARY["Temporal kappa"] = GLOSSARY["κ-temporal"];
GLOSSARY.Accuracy = GLOSSARY.accuracy;

// These are in nearly every sentence, or have a plain meaning too. They are explained only where a page names them.
const EVERYDAY = [
  ...["unit", "layer", "score", "drift", "warning", "threshold", "window", "pruning", "accuracy"],
  ...["bend", "base"],
];
const NAMES = Object.keys(GLOSSARY).sort((a, b) => b.length - a.length);
const patternOf = (names) =>
  new RegExp(`(?<![\\p{L}_-])(${names.join("|").replace(/[()]/g, "\\$&")})(?![\\p{L}_-])`, "u");
const IN_SENTENCES = patternOf(NAMES.filter((name) => !EVERYDAY.includes(name)));
const ABOUT_TABLES = patternOf(NAMES.filter((name) => name in OF_TABLES));
const IN_FORMULAS = patternOf(NAMES);

/** `content` with a tooltip. It is the glossary's meaning of `name` unless another is given. */
export function term(name, content = name, meaning = GLOSSARY[name]) {
  const tip = h(".tip", { popover: "manual", role: "tooltip" }, meaning);
  const show = () => {
    if (tip.isConnected) return;
    el.append(tip);
    tip.showPopover();
    const { left, top, bottom } = el.getBoundingClientRect();
    const below = bottom + 6 + tip.offsetHeight < innerHeight;
    tip.style.left = `${clamp(left - 12, 8, innerWidth - tip.offsetWidth - 8)}px`;
    tip.style.top = `${below ? bottom + 6 : top - 6 - tip.offsetHeight}px`;
  };
  const hide = () => tip.remove();
  const events = {
    onpointerenter: show,
    onfocus: show,
    onblur: hide,
    onpointerleave: ({ pointerType }) => pointerType === "touch" || hide(),
    onkeydown: ({ key }) => key === "Escape" && hide(),
  };
  const el = h("span.term", { tabindex: 0, "aria-description": meaning, ...events }, content);
  return el;
}

const withTerms = (text, pattern) => text.split(pattern).map((part, i) => (i % 2 ? term(part) : part));

/** A sentence in which each term explains itself. */
export const explained = (text) => withTerms(text, IN_SENTENCES);

/** The same for the attribute lab, where a word such as “variance” does not have its meaning for a layer. */
export const explainedForTables = (text) => withTerms(text, ABOUT_TABLES);

/** A formula such as "μ + σ ≥ μ_min", with its symbols set as mathematics and explained. */
export function typeset(formula) {
  const symbol = (name) => {
    const [letter, below] = name.split("_");
    return term(name, letter.length > 1 ? name : [h("var", {}, letter), below && h("sub", {}, below)]);
  };
  const parts = formula.replace(/(\d)([χπε])/, "$1\u2009$2").split(IN_FORMULAS);
  return h(
    ".maths",
    {},
    parts.map((part, i) => (i % 2 ? symbol(part) : part)),
  );
}

/** A line that explains the words on a chart, whose own text cannot be pointed at. */
export const wordsLine = (names) =>
  h(
    "p.words.soft",
    {},
    "Words used here: ",
    names.flatMap((name, i) => [i > 0 && ", ", term(name)]),
  );
