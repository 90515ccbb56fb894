/** The questions: grading them, and showing each one's points and what is wrong. */

import { byId, make, withCode } from "./dom";
import { showCode, showPage, showTab } from "./layout";
import type { Mark } from "./marks";
import type { Diagnosis, Place, QuestionResult } from "./protocol";
import type { Runner } from "./runner";
import type { Workspace } from "./workspace";

const cards = () => [...document.querySelectorAll<HTMLElement>(".question")];

function part(card: HTMLElement, name: string): HTMLElement {
  return card.querySelector(`.${name}`) as HTMLElement;
}

function markOf({ file, line, source, observed, mistake }: Diagnosis): Mark | undefined {
  return file && line ? { file, line, source, words: observed || mistake } : undefined;
}

/** A script that opens the report at the stepper of its question with that number. */
function toStepper(number: number): string {
  const path = `//*[@id="question-${number}"]/following::*[contains(@class, "stepper")]`;
  return `<script>addEventListener("load", () => {
    const stepper = document.evaluate('${path}', document).iterateNext();
    stepper.closest("details")?.setAttribute("open", "");
    stepper.querySelector('[data-go="next"]').focus();
    stepper.scrollIntoView();
  })</script>`;
}

export function setUpQuestions(mainFile: string, workspace: Workspace, runner: Runner): void {
  const { editor } = workspace;
  const results = new Map<string, QuestionResult>();
  let lastAsked: string | undefined;

  function goTo(place: Place): void {
    showCode(true);
    editor.reveal(place, true);
  }

  function describe(diagnosis: Diagnosis): HTMLElement {
    const box = make(
      "div",
      { className: "finding" },
      make("strong", {}, ...withCode(diagnosis.mistake)),
    );
    const mark = markOf(diagnosis);
    if (mark) {
      const place = `${mark.file}, line ${mark.line}`;
      box.append(make("button", { className: "link", onclick: () => goTo(mark) }, place));
    }
    const sentences = [diagnosis.observed || diagnosis.difference, diagnosis.hint];
    box.append(...sentences.filter(Boolean).map((words) => make("p", {}, ...withCode(words))));
    return box;
  }

  function show(card: HTMLElement, result: QuestionResult): void {
    const { tests, points, max_points } = result;
    const failed = tests.filter((test) => !test.passed);
    card.dataset.state = points >= max_points && tests.length ? "full" : points ? "part" : "none";
    card.classList.remove("stale");
    part(card, "points").textContent = `${points}`;
    const details = part(card, "details");
    details.replaceChildren(...result.diagnoses.map(describe));
    const told = tests.filter((test) => test.max_points !== null || test === failed[0]);
    const lines = told.flatMap((test) => test.messages);
    if (lines.length) {
      const count = `${tests.length - failed.length} of ${tests.length} tests passed`;
      const summary = make(
        "summary",
        {},
        tests.length > 1 ? `${count}; ${told[0]?.name}` : "Result",
      );
      const open = !result.diagnoses.some(({ line }) => line);
      details.append(make("details", { open }, summary, make("pre", {}, lines.join("\n"))));
    }
    details.append(...result.notes.map((note) => make("p", { className: "quiet" }, note)));
  }

  function showTotal(): void {
    const total = [...results.values()].reduce((sum, result) => sum + result.points, 0);
    byId("total").textContent = results.size ? `${Number(total.toFixed(4))}` : "–";
    byId("stale").hidden = !cards().some((card) => card.classList.contains("stale"));
  }

  async function grade(question?: string): Promise<void> {
    if (runner.isBusy) return;
    lastAsked = question;
    const files = JSON.stringify(editor.files);
    const marks: Mark[] = [];
    const graded: QuestionResult[] = [];
    workspace.work.keep(editor.files, `Graded ${question ?? "all"}`);
    editor.mark([]);
    showTab("questions");
    byId("grade-fault").textContent = "";
    const outcome = await runner.run("Grading", "grade", { question }, (news) => {
      const result = news.question;
      const card = cards().find((each) => each.dataset.name === result?.name);
      if (!result || !card) return;
      results.set(result.name, result);
      if (!graded.some(({ name }) => name === result.name)) graded.push(result);
      show(card, result);
      card.classList.toggle("stale", files !== JSON.stringify(editor.files));
      const isFirst = !marks.length;
      marks.push(...result.diagnoses.flatMap((each) => markOf(each) ?? []));
      editor.mark(marks);
      if (isFirst && marks[0]) editor.reveal(marks[0], false);
      showTotal();
    });
    byId("grade-fault").textContent = outcome.error ?? "";
    showPage("report-page", outcome.page);
    byId("no-report").hidden = !!outcome.page;
    for (const card of cards()) {
      const index = graded.findIndex(({ name }) => name === card.dataset.name);
      part(card, "to-report").hidden = !outcome.page || !graded[index]?.steps;
      part(card, "to-report").onclick = () => {
        showTab("report");
        showCode(false);
        byId("tab-report").focus();
        showPage("report-page", outcome.page + toStepper(index + 1));
      };
    }
  }

  function findDefinition(name: string): void {
    const definition = new RegExp(`^\\s*(class|def)\\s+${name}\\b|^${name}\\s*=`);
    const lines = editor.files[mainFile]?.split("\n") ?? [];
    const index = Math.max(
      0,
      lines.findIndex((line) => definition.test(line)),
    );
    goTo({ file: mainFile, line: index + 1, source: lines[index] ?? "" });
  }

  for (const card of cards()) {
    part(card, "runs").onclick = () => grade(card.dataset.name);
    for (const link of card.querySelectorAll<HTMLElement>(".target")) {
      link.onclick = () => findDefinition(link.textContent?.replace(/\W/g, "") ?? "");
    }
  }
  byId("grade-all").onclick = () => grade();
  workspace.watchers.push(() => {
    for (const card of cards()) card.classList.toggle("stale", "state" in card.dataset);
    showTotal();
  });
  addEventListener("keydown", (event) => {
    if (!(event.ctrlKey || event.metaKey) || !["Enter", "s"].includes(event.key)) return;
    event.preventDefault(); // every edit is saved already
    if (event.key === "Enter") grade(lastAsked);
  });
}
