/** The Trees tab: a tree as a drawing and as text, its worked answer, and practice. */

import { ask, byId, fillForm, formValues, make, notify } from "./dom";
import { Drawer, treeOfShape, treeText } from "./drawer";
import { Editor } from "./editor";
import { PageFrame } from "./frames";
import { showTab } from "./layout";
import type { Outcome } from "./protocol";
import type { Python } from "./python";
import type { Runner } from "./runner";
import type { Workspace } from "./workspace";

type Form = Record<string, string>;

const READ_DELAY_MS = 300;
const KEPT_UNDOS = 100;

/** Return the tree and its rules, as they stand in a link. */
function shared(values: Form): string {
  const given = Object.entries(values).filter(([name, value]) => value && name !== "shape");
  return `${new URLSearchParams(given)}`;
}

export function setUpTrees(workspace: Workspace, runner: Runner, python: Python): void {
  const { memory, settings } = workspace;
  const form = byId<HTMLFormElement>("tree-form");
  const text = byId<HTMLTextAreaElement>("tree");
  const shape = byId<HTMLSelectElement>("shape");
  const frame = new PageFrame("tree-page", memory);
  const drawer = new Drawer();
  const earlier = memory.get<string[]>("earlier-trees") ?? [];
  let shownFor: string | undefined;
  let reading = 0;

  /** Switch off the fields that the chosen algorithm would refuse. */
  function showFields(): void {
    const { algorithm = "" } = formValues(form);
    for (const field of form.querySelectorAll<HTMLInputElement>("[data-for]")) {
      field.disabled = !field.dataset.for?.split(" ").includes(algorithm);
    }
  }

  function save(): void {
    showFields();
    const values = formValues(form);
    memory.set("tree-form", values);
    memory.set("earlier-trees", earlier.slice(-KEPT_UNDOS));
    byId("tree-stale").hidden = (shownFor ?? shared(values)) === shared(values);
    byId("undo-tree").ariaDisabled = `${!earlier.length}`;
  }

  /** Python reads the text, so the drawing follows every notation that the command knows. */
  async function drawText(): Promise<void> {
    const values = formValues(form);
    const { tree, error } = await python.run("trees.read_tree", { form: values });
    if (values.tree !== formValues(form).tree) return;
    drawer.show(tree);
    byId("text-fault").textContent = error ?? "";
  }

  function setText(typed: string): void {
    if (typed !== text.value) earlier.push(text.value);
    text.value = typed;
    byId("text-fault").textContent = "";
    save();
  }

  /** `rules` are the settings that the result is for, unless it does not depend on them. */
  function show({ page, text: words, error, notices = [] }: Outcome, rules?: string): void {
    shownFor = page ? rules : undefined;
    byId("tree-text").textContent = words ?? "";
    byId("tree-fault").textContent = error ?? "";
    byId("tree-notices").replaceChildren(...notices.map((each) => make("p", {}, each)));
    byId("no-tree").hidden = !!(page || words || error);
    frame.show(page);
    save();
  }

  async function run(job: string, values: Form): Promise<void> {
    const outcome = await runner.run("Working", `trees.${job}`, { form: values });
    const rules = values.tree === undefined ? undefined : shared(values);
    await runner.keep("tree", { outcome, rules });
    show(outcome, rules);
    byId("tree-result").scrollIntoView({ block: "nearest" });
  }

  function startDuelEditor(): void {
    const code = byId("duel").querySelector("[name=code]") as HTMLInputElement;
    const check = async (source: string) =>
      (await python.run("jobs.check_syntax", { source })).syntax;
    const editor = new Editor(byId("duel-editor"), { ...settings, api: [] }, check);
    editor.replace({ "duel.py": code.value });
    editor.onEdit = () => {
      code.value = editor.files["duel.py"] ?? "";
      code.dispatchEvent(new Event("input", { bubbles: true }));
    };
  }

  async function openLink(): Promise<void> {
    const linked = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
    if (!linked.tree) return;
    history.replaceState(null, "", location.pathname + location.search);
    showTab("trees");
    const isFree = [text.defaultValue, linked.tree].includes(text.value);
    const words = "It takes the place of the tree that you have here.";
    if (!isFree && !(await ask("Open the tree from this link?", words, ["Open it"]))) return;
    setText(linked.tree);
    form.reset();
    fillForm(form, linked);
    show({});
    drawText();
  }

  form.onsubmit = async (event) => {
    event.preventDefault();
    if (runner.isBusy) return;
    let job = (event.submitter as HTMLButtonElement | null)?.value ?? "work_tree";
    if (job === "fresh_tree") {
      const fresh = await runner.run("Drawing", "trees.fresh_tree", { form: formValues(form) });
      if (!fresh.text) return show(fresh);
      setText(fresh.text);
      drawText();
      job = "practise_tree";
    }
    run(job, formValues(form));
  };
  form.oninput = ({ target }) => {
    save();
    if (target !== text && target !== form.elements.namedItem("algorithm")) return;
    clearTimeout(reading);
    drawer.show(); // until it matches the text again
    reading = setTimeout(drawText, READ_DELAY_MS);
  };
  byId("new-tree").onclick = () => {
    const tree = treeOfShape(shape.value.split("x").map(Number));
    setText(treeText(tree));
    drawer.show(tree);
    byId<HTMLInputElement>("leaves").focus();
    byId<HTMLInputElement>("leaves").select();
  };
  byId("undo-tree").onclick = () => {
    text.value = earlier.pop() ?? text.value;
    save();
    drawText();
  };
  byId("share-tree").onclick = async () => {
    const link = new URL(`#${shared(formValues(form))}`, location.href).href;
    const isCopied = await navigator.clipboard?.writeText(link).then(
      () => true,
      () => false,
    );
    notify("link", `${isCopied ? "This link is copied" : "Copy this link"}: ${link}`);
  };
  for (const other of byId("trees").querySelectorAll<HTMLFormElement>("form.homework")) {
    fillForm(other, memory.get(other.id) ?? {});
    other.oninput = () => memory.set(other.id, formValues(other));
    other.onsubmit = (event) => {
      event.preventDefault();
      if (!runner.isBusy) run((event.submitter as HTMLButtonElement).value, formValues(other));
    };
  }
  byId("duel").addEventListener("toggle", startDuelEditor, { once: true });
  drawer.onChange = setText;
  fillForm(form, memory.get("tree-form") ?? {});
  showFields();
  byId("trees").addEventListener("shown", drawText, { once: true });
  addEventListener("hashchange", openLink);
  memory.getLarge<{ outcome: Outcome; rules?: string }>("tree").then((last) => {
    if (last) show(last.outcome, last.rules);
    openLink();
  });
}
