// Says when Python has stopped answering, disables what needs it, and brings a page back when it returns.
import { h } from "./dom.js";
import { currentLink } from "./link.js";
import { mendWidgetKeys, mendWidgetNames, sendTypingFirst } from "./widget_access.js";

// A notebook holds its changes until it first hears this.
const CALL = "museviz is ready";
const CALL_EVERY_MS = 2000;
const ANSWER_WITHIN_MS = 2500;
// A reloaded notebook draws its outputs before it has found its kernel, so the first calls may go nowhere.
const MOST_REPEATS = 15;
// A silent socket may only be slow, as during a long download. After this long it counts as closed.
const GIVE_UP_MS = 30_000;
// Any small file will do. Asking for the page itself would start a lab.
const PROBE = "static/extensions/panel/images/icon-16x16.png";
const ON_A_PAGE = ["The server is not answering.", "This view will come back by itself when it does."];
const IN_A_NOTEBOOK = [
  "Python is not answering.",
  "If a cell is running, wait for it. If the notebook was reopened or its kernel restarted, run this cell again.",
];

const childrenOf = (element) => [...(element.shadowRoot?.children ?? []), ...element.children];
const holdsTransport = (element) => element.matches(".transport") || childrenOf(element).some(holdsTransport);

/** The elements under `element` that need Python. Playback does not, since the browser has the keyframes. */
function needingPython(element, marked = false) {
  if (element.matches(".transport")) return [];
  const inside = marked || element.matches(".needs-python");
  if (inside && !holdsTransport(element)) return [element];
  return childrenOf(element).flatMap((child) => needingPython(child, inside));
}

/** Disables and dims those parts of `root`, and restores them. */
function disabler(root) {
  const dimmed = new Map();
  return (disable) => {
    for (const element of disable ? needingPython(root) : []) {
      element.inert = true;
      if (!dimmed.has(element)) dimmed.set(element, element.animate({ opacity: 0.4 }, { fill: "forwards" }));
    }
    for (const [element, dimming] of disable ? [] : dimmed) {
      element.inert = false;
      dimming.cancel();
      dimmed.delete(element);
    }
  };
}

/** Keeps the cookie by which the server finds this browser's uploads. Returns the timer that watches it. */
function keepTicket(model, view) {
  function write() {
    // biome-ignore lint/suspicious/noDocumentCookie: the Cookie Store API needs HTTPS, which a classroom lacks.
    document.cookie = `${model.ticket}; Path=/; SameSite=Lax`;
  }
  if (!document.cookie.includes(`${model.ticket.split("=")[0]}=`)) write();
  model.on("uploads", () => {
    write();
    // On a phone the drawer, from which the upload began, would cover its result.
    if (matchMedia("(max-width: 899px)").matches) view.root.model.data.sidebar_open = false;
  });
  // A logout or another login, in any tab, takes the cookie away. This page is then someone else's.
  const timer = setInterval(() => {
    if (!model.logged_in || document.cookie.includes(model.ticket)) return;
    clearInterval(timer);
    document.body.replaceChildren();
    location.replace(location.pathname);
  }, 250);
  return timer;
}

export function render({ model, el, view }) {
  const root = view.root.el;
  const onPage = !model.in_notebook;
  const setDisabled = disabler(root);
  const [title, advice] = onPage ? ON_A_PAGE : IN_A_NOTEBOOK;
  const words = h("span", {}, h("b", {}, `${title} `), advice);
  const notice = h(".notice.offline", { role: "alert", popover: onPage && "manual" }, words);
  let calledAt = null;
  let answered = true;
  let repeats = onPage ? 0 : MOST_REPEATS;
  let closed = false;
  let probing = false;

  function call() {
    if (!answered || closed || (calledAt !== null && performance.now() - calledAt < CALL_EVERY_MS)) return;
    calledAt = performance.now();
    answered = false;
    model.send_msg(CALL);
  }

  async function returnIfServerIsBack() {
    if (probing) return;
    probing = true;
    const options = { method: "HEAD", cache: "no-store", signal: AbortSignal.timeout(5000) };
    const reply = await fetch(PROBE, options).catch(() => null);
    if (reply?.ok) location.replace(currentLink());
    setTimeout(
      () => {
        probing = false;
      },
      reply?.ok ? GIVE_UP_MS : 1000,
    );
  }

  function check() {
    // A notebook's output can take changes once Bokeh has indexed its root, and a page once it is drawn.
    if (calledAt === null && !(onPage ? view.model.document.is_idle : Bokeh.index.get(view.root.model))) return;
    // Calls would make a notebook's kernel look busy, so there they follow what the reader does.
    if (calledAt === null || (onPage && !document.hidden)) call();
    const silence = answered ? 0 : performance.now() - calledAt;
    if (repeats && silence > (MOST_REPEATS + 1 - repeats) * CALL_EVERY_MS) {
      repeats -= 1;
      model.send_msg(CALL);
    }
    const lost = closed || silence > ANSWER_WITHIN_MS;
    setDisabled(lost);
    if (!lost) notice.remove();
    else if (!notice.isConnected) {
      el.append(notice);
      if (onPage) notice.showPopover();
    }
    if (onPage && (closed || silence > GIVE_UP_MS)) returnIfServerIsBack();
  }

  const timers = [setInterval(check, 100), setInterval(() => mendWidgetNames(root), 1000)];
  model.on("remove", () => timers.forEach(clearInterval));
  model.on("msg:custom", () => {
    answered = true;
    repeats = 0;
  });
  if (onPage) timers.push(keepTicket(model, view));
  view.model.document.on_event("connection_lost", () => {
    closed = true;
  });
  for (const action of ["pointerup", "keyup"]) root.addEventListener(action, () => setTimeout(call));
  root.closest(".jp-OutputArea-output")?.querySelector(".museviz-not-started")?.remove();
  mendWidgetKeys(root);
  sendTypingFirst(root);
}
