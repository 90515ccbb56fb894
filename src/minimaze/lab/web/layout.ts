/** The tabs of the tools, whether the code stands beside them, and the frames that show pages. */

import { byId, make } from "./dom";

const ROOMY_HEIGHT = 950;
const tabs = () => [...document.querySelectorAll<HTMLElement>('[role="tab"]')];
const narrow = matchMedia("(max-width: 56rem)"); // there the code and the tools take turns

export function showTab(name: string): void {
  for (const tab of tabs()) {
    const isChosen = tab.id === `tab-${name}`;
    tab.ariaSelected = `${isChosen}`;
    tab.tabIndex = isChosen ? 0 : -1;
    byId(tab.id.replace("tab-", "")).hidden = !isChosen;
  }
  if (narrow.matches) showCode(false);
}

export function showCode(isShown: boolean): void {
  document.body.classList.toggle("tools-only", !isShown);
  byId("toggle-code").textContent = isShown ? "Hide code" : "Show code";
}

/** One of minimaze's own pages. It may run its script, but cannot reach the lab or its storage. */
export function showPage(holder: string, page: string | undefined): void {
  const place = byId(holder);
  place.replaceChildren();
  if (!page) return;
  const frame = make("iframe", { title: place.dataset.title ?? "" });
  frame.setAttribute("sandbox", "allow-scripts allow-forms allow-downloads allow-modals");
  // Without a base of its own, a link within the page would load the lab into the frame.
  frame.srcdoc = page.replace("<head>", '<head><base href="about:srcdoc">');
  place.append(frame);
  makeRoom(place);
}

/** On a short screen, the settings above a result fold away. */
export function makeRoom(result: HTMLElement): void {
  const settings = result.parentElement?.querySelector<HTMLDetailsElement>("form details");
  if (!settings || innerHeight > ROOMY_HEIGHT) return;
  if (settings.contains(document.activeElement)) settings.querySelector("summary")?.focus();
  settings.open = false;
}

function setUpDivider(divider: HTMLElement): void {
  function moveTo(percent: number): void {
    const [least, most] = [Number(divider.ariaValueMin), Number(divider.ariaValueMax)];
    divider.ariaValueNow = `${Math.max(least, Math.min(most, percent))}`;
    byId("panes").style.setProperty("--split", `${divider.ariaValueNow}%`);
  }
  divider.onpointerdown = (event) => {
    event.preventDefault();
    divider.setPointerCapture(event.pointerId);
  };
  divider.onpointermove = ({ pointerId, clientX }) => {
    if (divider.hasPointerCapture(pointerId)) moveTo((100 * clientX) / innerWidth);
  };
  divider.onkeydown = ({ key }) => {
    moveTo(Number(divider.ariaValueNow) + ({ ArrowLeft: -4, ArrowRight: 4 }[key] ?? 0));
  };
}

export function setUpLayout(): void {
  const all = tabs();
  all.forEach((tab, index) => {
    tab.onclick = () => showTab(tab.id.replace("tab-", ""));
    tab.onkeydown = ({ key }) => {
      const wanted = { ArrowLeft: index - 1, ArrowRight: index + 1, Home: 0, End: -1 }[key];
      const next = wanted === undefined ? undefined : all.at(wanted % all.length);
      next?.focus();
      next?.click();
    };
  });
  byId("toggle-code").onclick = () => showCode(document.body.classList.contains("tools-only"));
  showCode(!narrow.matches);
  narrow.onchange = () =>
    showCode(!narrow.matches || byId("code").contains(document.activeElement));
  setUpDivider(byId("divider"));
  // A browser cannot point at a field that is folded away.
  const unfold = ({ target }: Event) =>
    (target as Element).closest("details")?.setAttribute("open", "");
  addEventListener("invalid", unfold, true);
}
