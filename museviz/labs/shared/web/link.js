// The link to exactly what is on show. While a lab plays, its cursor is ahead of the address.
const LINK_EVENT = "museviz-link";

/** The page's address, with the cursor where it is now. */
export function currentLink() {
  const url = new URL(location.href);
  document.dispatchEvent(new CustomEvent(LINK_EVENT, { detail: url.searchParams }));
  return url.href;
}

/** Has `fill(searchParams)` complete every such link. Returns a function that stops this. */
export function completeLinks(fill) {
  const listener = ({ detail }) => fill(detail);
  document.addEventListener(LINK_EVENT, listener);
  return () => document.removeEventListener(LINK_EVENT, listener);
}
