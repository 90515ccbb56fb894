/** The tabs of the tools, and how much room the code has beside them. */

import { byId } from "./dom";
import type { Memory } from "./memory";

const ROOMY_HEIGHT = 950;
const WIDE_TABS = ["report", "trees"]; // which start with the code hidden
const tabs = () => [...document.querySelectorAll<HTMLElement>('[role="tab"]')];
const narrow = matchMedia("(max-width: 56rem)"); // there the code and the tools take turns

export function showTab(name: string): void {
  if (byId(name).hidden || narrow.matches) showCode(!narrow.matches && !WIDE_TABS.includes(name));
  for (const tab of tabs()) {
    const isChosen = tab.id === `tab-${name}`;
    tab.ariaSelected = `${isChosen}`;
    tab.tabIndex = isChosen ? 0 : -1;
    byId(tab.id.replace("tab-", "")).hidden = !isChosen;
  }
  byId(name).dispatchEvent(new Event("shown", { bubbles: true }));
}

export function showCode(isShown: boolean): void {
  document.body.classList.toggle("tools-only", !isShown);
  const words = isShown ? "Hide code" : "Show code";
  byId("toggle-code").textContent = narrow.matches ? "Code" : words;
  byId("toggle-code").ariaLabel = words;
}

/** On a short screen, the settings above a result fold away. */
export function makeRoom(result: HTMLElement): void {
  const settings = result.parentElement?.querySelector<HTMLDetailsElement>("form details");
  if (!settings || innerHeight > ROOMY_HEIGHT) return;
  if (settings.contains(document.activeElement)) settings.querySelector("summary")?.focus();
  settings.open = false;
}

function setUpDivider(divider: HTMLElement, memory: Memory): void {
  function moveTo(percent: number): void {
    const [least, most] = [Number(divider.ariaValueMin), Number(divider.ariaValueMax)];
    divider.ariaValueNow = `${Math.max(least, Math.min(most, percent))}`;
    byId("panes").style.setProperty("--split", `${divider.ariaValueNow}%`);
    memory.set("split", Number(divider.ariaValueNow));
  }
  moveTo(memory.get("split") ?? Number(divider.ariaValueNow));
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

export function setUpLayout(memory: Memory): void {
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
  setUpDivider(byId("divider"), memory);
  byId("tools").addEventListener("shown", ({ target }) =>
    memory.set("tab", (target as Element).id),
  );
  const lastTab = memory.get<string>("tab");
  if (lastTab && document.getElementById(`tab-${lastTab}`)) showTab(lastTab);
  // A browser cannot point at a field that is folded away.
  const unfold = ({ target }: Event) =>
    (target as Element).closest("details")?.setAttribute("open", "");
  addEventListener("invalid", unfold, true);
}
