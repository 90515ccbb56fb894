/** Helpers to find and make elements, and to tell or ask the student something. */

export function byId<Kind extends HTMLElement = HTMLElement>(id: string): Kind {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no #${id}`);
  return found as Kind;
}

export function make<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]>,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** Return the words as nodes, with what stands in backticks set as code. */
export function withCode(words: string): (Node | string)[] {
  return words.split("`").map((piece, index) => (index % 2 ? make("code", {}, piece) : piece));
}

export function formValues(form: HTMLFormElement): Record<string, string> {
  return Object.fromEntries([...new FormData(form)].map(([name, value]) => [name, `${value}`]));
}

export function fillForm(form: HTMLFormElement, values: Record<string, string>): void {
  for (const field of form.querySelectorAll<HTMLInputElement | HTMLSelectElement>("[name]")) {
    const value = values[field.name];
    const isOffered = !("options" in field) || [...field.options].some((o) => o.value === value);
    if (field.type === "checkbox") Object.assign(field, { checked: value !== undefined });
    else if (value !== undefined && isOffered) field.value = value;
  }
}

/** Ask a question in a dialog. Return the chosen answer, or "" for Cancel. */
export function ask(heading: string, text: string, answers: string[]): Promise<string> {
  const dialog = byId<HTMLDialogElement>("ask-dialog");
  byId("ask-heading").textContent = heading;
  byId("ask-text").textContent = text;
  const buttons = answers.map((value) => make("button", { value }, value));
  const cancel = make("button", { value: "", autofocus: true }, "Cancel");
  byId("ask-answers").replaceChildren(...buttons, cancel);
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => resolve(dialog.returnValue);
  });
}

/** Show a line across the top of the page. A later notice of the same topic replaces it. */
export function notify(topic: string, text: string): void {
  withdraw(topic);
  const close = make("button", { className: "plain", onclick: () => withdraw(topic) }, "Dismiss");
  byId("notices").append(make("p", { id: `notice-${topic}` }, make("span", {}, text), close));
}

export function withdraw(topic: string): void {
  document.getElementById(`notice-${topic}`)?.remove();
}
