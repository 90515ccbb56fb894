/** Working a typed tree, and setting a fresh one to practise on. */

import { byId, formValues } from "./dom";
import { showPage } from "./layout";
import type { Runner } from "./runner";

export function setUpTrees(runner: Runner): void {
  const form = document.getElementById("tree-form");
  if (!(form instanceof HTMLFormElement)) return; // this course leaves the tree tools out
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (runner.isBusy) return;
    const job = (event.submitter as HTMLButtonElement | null)?.value ?? "work_tree";
    const { page, text, error } = await runner.run("Drawing", job, { form: formValues(form) });
    byId("tree-text").textContent = text ?? "";
    byId("tree-fault").textContent = error ?? "";
    byId("no-tree").hidden = true;
    showPage("tree-page", page);
  };
}
