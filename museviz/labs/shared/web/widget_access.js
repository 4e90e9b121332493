// What the Material widgets get wrong about keys, typing and names.
const OPENING_KEYS = ["Enter", " ", "ArrowDown", "ArrowUp"];
const SENDING_MS = 200;

/** Under `root`, a closed list opens from the keyboard, and Esc closes a dialog. */
export function mendWidgetKeys(root) {
  let pressed = null;
  function onKey(event) {
    const path = event.composedPath();
    const within = (selector) => path.find((node) => node.matches?.(selector));
    const list = within(".MuiSelect-select[aria-expanded=false]");
    if (list && OPENING_KEYS.includes(event.key)) {
      event.preventDefault();
      event.stopPropagation();
      // Space opens it as the key comes up, or that would at once choose the item under it and close the list.
      if (event.key === " ") pressed = list;
      else list.click();
    } else if (event.key === "Escape" && !within(".MuiPopover-root, .MuiPopper-root, [aria-expanded=true]")) {
      within(".MuiDialog-root")?.querySelector("button[aria-label=close]")?.click();
    }
  }
  function onKeyUp(event) {
    const [target] = event.composedPath();
    if (event.key === " " && target === pressed) target.click();
    pressed = null;
  }
  root.addEventListener("keydown", onKey, { capture: true });
  root.addEventListener("keyup", onKeyUp, { capture: true });
}

/** A box sends what was typed only some moments after it loses the focus, so the next click on a button waits. */
export function sendTypingFirst(root) {
  let typed = false;
  function onInput(event) {
    typed ||= event.composedPath()[0].matches(".MuiInputBase-input");
  }
  function onClick(event) {
    const button = event.composedPath().find((node) => node.matches?.(".MuiButton-root"));
    if (!typed || !button) return;
    typed = false;
    event.stopPropagation();
    // Safari gives a clicked button no focus.
    button.focus();
    setTimeout(() => button.click(), SENDING_MS);
  }
  root.addEventListener("input", onInput, { capture: true });
  root.addEventListener("click", onClick, { capture: true });
}

/** Gives a screen reader's names to the widgets under `root`. Shadow roots tell of no change, so call it now and then. */
export function mendWidgetNames(root) {
  for (const element of [root, ...root.querySelectorAll("*")]) {
    for (const child of element.shadowRoot?.children ?? []) mendWidgetNames(child);
    if (element.matches("span[aria-label][sx]:not([role])")) element.role = "note";
    else if (element.matches(".MuiAccordion-heading:not([aria-level])")) element.ariaLevel = "2";
    else if (element.matches(".MuiInputAdornment-root button:not([aria-label])")) {
      element.ariaLabel = element.closest(".MuiInputAdornment-positionStart") ? "Less" : "More";
    } else if (element.matches(".MuiButton-root[aria-label]") && element.textContent) {
      // The widget puts its help in place of the name that a visitor sees and would speak.
      [element.ariaDescription, element.ariaLabel] = [element.ariaLabel, null];
    }
  }
}
