/** The questions and their reports: grading, and showing the points and what is wrong. */

import { byId, make, withCode } from "./dom";
import { PageFrame } from "./frames";
import { showCode, showTab } from "./layout";
import type { Mark } from "./marks";
import type { Finding, Place, QuestionResult } from "./protocol";
import type { Runner } from "./runner";
import type { Workspace } from "./workspace";

/** A result, and the stamp of the code that earned it. */
type Graded = QuestionResult & { stamp: string };

/** A script that gives a page the focus, at its stepper if it has one. */
const TAKE_FOCUS = `<script>addEventListener("load", () => {
  const stepper = document.querySelector(".stepper");
  stepper?.closest("details")?.setAttribute("open", "");
  (stepper?.querySelector('[data-go="next"]') ?? window).focus();
  stepper?.scrollIntoView();
})</script>`;

const rounded = (number: number) => `${Number(number.toFixed(4))}`;

function part(card: HTMLElement, name: string): HTMLElement {
  return card.querySelector(`.${name}`) as HTMLElement;
}

function marksOf({ findings }: QuestionResult): Mark[] {
  return findings.flatMap(({ place, observed, title, isAdvice }) =>
    place ? { ...place, words: observed || title, isAdvice } : [],
  );
}

function scoreOf({ points, maxPoints, mean }: QuestionResult): string {
  const score = points === null ? "no mark" : `${rounded(points)}/${rounded(maxPoints)}`;
  return mean === null ? score : `${score}, mean ${Math.round(mean)}`;
}

export function setUpQuestions(mainFile: string, workspace: Workspace, runner: Runner): void {
  const { editor, memory, work } = workspace;
  const elements = document.querySelectorAll<HTMLElement>(".question:has(.runs)");
  const cards = new Map([...elements].map((card) => [card.dataset.name ?? "", card]));
  const results = new Map<string, Graded>();
  const frame = new PageFrame("report-page", memory);
  const level = byId<HTMLSelectElement>("level");
  let reportName = memory.get<string>("report") ?? "";

  function goTo(place: Place): void {
    showCode(true);
    editor.reveal(place, true);
  }

  function describe(name: string, finding: Finding, index: number): HTMLElement {
    const { title, place, observed, hint, isAdvice, incident } = finding;
    const className = isAdvice ? "finding advice" : "finding";
    const box = make("div", { className }, make("strong", {}, ...withCode(title)));
    if (place) {
      const words = `${place.file}, line ${place.line}`;
      box.append(make("button", { className: "link", onclick: () => goTo(place) }, words));
    }
    const sentences = [observed, hint].filter(Boolean);
    box.append(...sentences.map((words) => make("p", {}, ...withCode(words))));
    if (incident) {
      const onclick = () => openReport(name, index + 1);
      box.append(make("button", { className: "link", onclick }, `Watch ${incident}`));
    }
    return box;
  }

  function showResult(card: HTMLElement, result: Graded): void {
    const { name, points, maxPoints, findings, messages } = result;
    results.set(name, result);
    card.dataset.state = !points ? "none" : points >= maxPoints ? "full" : "part";
    part(card, "points").textContent = points === null ? "–" : rounded(points);
    const details = part(card, "details");
    details.replaceChildren(...findings.map((each, index) => describe(name, each, index)));
    const rows = result.ledger.map(([label, number]) =>
      make("tr", {}, make("th", {}, label), make("td", { className: "number" }, number)),
    );
    const caption = make("caption", {}, "Where the points went");
    if (rows.length) details.prepend(make("table", { className: "ledger" }, caption, ...rows));
    if (messages) {
      const open = !rows.length && !findings.some(({ place }) => place);
      const text = make("pre", { tabIndex: 0 }, messages);
      details.append(make("details", { open }, make("summary", {}, result.summary), text));
    }
    details.append(...result.notes.map((note) => make("p", { className: "quiet" }, note)));
    const words = result.canStep ? "Step through your search" : "Open the report";
    const onclick = () => openReport(name, 0);
    details.append(make("button", { className: "link to-report", onclick }, words));
  }

  /** Show the total, and mark the results that came from older code. */
  function showTotal(): void {
    const stamp = workspace.stamp();
    const isStale = (name: string) => (results.get(name)?.stamp ?? stamp) !== stamp;
    const total = [...results.values()].reduce((sum, { points }) => sum + (points ?? 0), 0);
    for (const [name, card] of cards) card.classList.toggle("stale", isStale(name));
    byId("total").textContent = results.size ? rounded(total) : "–";
    byId("stale").hidden = ![...cards.keys()].some(isStale);
    byId("report-stale").hidden = !isStale(reportName);
  }

  /** Page 0 is the report, and the others are replays. With `isAsked`, it gets the focus. */
  async function showReport(name: string, number = 0, isAsked = false): Promise<void> {
    reportName = name;
    memory.set("report", name);
    const hadFocus = byId("report-choices").contains(document.activeElement);
    const buttons = [...cards.keys()].flatMap((each) => {
      const result = results.get(each);
      const choice = { ariaPressed: `${each === name}`, onclick: () => showReport(each) };
      return result ? make("button", choice, `${each}: ${scoreOf(result)}`) : [];
    });
    byId("report-choices").replaceChildren(...buttons);
    if (hadFocus) buttons.find((button) => button.ariaPressed === "true")?.focus();
    showTotal();
    const page = (await memory.getLarge<string[]>(`report:${name}`))?.[number];
    if (name !== reportName) return;
    byId("no-report").hidden = !!page;
    frame.show(page && page + (isAsked ? TAKE_FOCUS : ""));
  }

  function openReport(name: string, number: number): void {
    showTab("report");
    byId("tab-report").focus();
    showReport(name, number, true);
  }

  /** Show the most points of each question at the chosen level, and their sum. */
  function showLevel(): void {
    let total = 0;
    for (const max of document.querySelectorAll<HTMLElement>(".question .max")) {
      max.textContent = max.dataset.levels?.split(" ")[level.selectedIndex] ?? "";
      if (max.closest(".question:has(.runs)")) total += Number(max.textContent);
    }
    byId("max-total").textContent = rounded(total);
    showTotal();
  }

  async function grade(question?: string): Promise<void> {
    if (runner.isBusy) return;
    memory.set("last-graded", question);
    const { files } = editor;
    const stamp = workspace.stamp();
    let isRevealed = false;
    work.keep(files, `Graded ${question ?? "all"}`);
    showTab("questions");
    byId("grade-fault").textContent = "";
    const { error } = await runner.run(
      "Grading",
      "grading.grade",
      { question, level: level.value },
      async (news) => {
        const card = cards.get(news.question?.name ?? "");
        if (!news.question || !card) return;
        const result = { ...news.question, stamp };
        const marks = marksOf(result);
        await runner.keep(`report:${result.name}`, news.pages);
        memory.set(`result:${result.name}`, result);
        work.score(files, result.name, scoreOf(result));
        showResult(card, result);
        showReport(result.name);
        editor.mark(result.name, marks);
        if (isRevealed) return;
        if (question) card.scrollIntoView({ block: "nearest" });
        // A student who is typing again keeps the file and the place.
        if (marks[0] && stamp === workspace.stamp()) editor.reveal(marks[0], false);
        isRevealed = marks.length > 0;
      },
    );
    byId("grade-fault").textContent = error ?? "";
  }

  function findDefinition(name: string): void {
    const definition = new RegExp(`^\\s*(class|def)\\s+${name}\\b|^${name}\\s*=`);
    const lines = editor.files[mainFile]?.split("\n") ?? [];
    const found = lines.findIndex((line) => definition.test(line));
    goTo({ file: mainFile, line: Math.max(found, 0) + 1, source: lines[found] ?? "" });
  }

  for (const [name, card] of cards) {
    part(card, "runs").onclick = () => grade(name);
    for (const link of card.querySelectorAll<HTMLElement>(".target")) {
      link.onclick = () => findDefinition(link.textContent?.replace(/\W/g, "") ?? "");
    }
    const result = memory.get<Graded>(`result:${name}`);
    if (result) showResult(card, result);
    if (result?.stamp === workspace.stamp()) editor.mark(name, marksOf(result));
  }
  for (const text of document.querySelectorAll<HTMLDetailsElement>(".statement")) {
    text.open = memory.get(`open:${text.id}`) ?? text.open;
    text.ontoggle = () => memory.set(`open:${text.id}`, text.open);
  }
  const levels = [...level.options].map(({ value }) => value);
  level.selectedIndex = levels.indexOf(memory.get("level") ?? "");
  if (level.selectedIndex < 0) level.selectedIndex = levels.length - 1;
  level.onchange = () => {
    memory.set("level", level.value);
    showLevel();
  };
  showLevel();
  byId("grade-all").onclick = () => grade();
  workspace.watchers.push(showTotal);
  showReport(reportName);
  addEventListener("keydown", (event) => {
    if (!(event.ctrlKey || event.metaKey) || !["Enter", "s"].includes(event.key)) return;
    event.preventDefault(); // every edit is saved already
    if (event.key !== "Enter") return;
    const own = document.activeElement?.closest("form")?.querySelector<HTMLElement>(".runs");
    const last = memory.get<string>("last-graded") ?? "";
    if (own)
      own.click(); // in Games and Trees, the student means that form
    else grade(cards.has(last) ? last : undefined);
  });
}
