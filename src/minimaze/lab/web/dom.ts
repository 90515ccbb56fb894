/** Finding and making elements. Text always goes in as text. */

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

/** A diagnosis sets code in backticks. */
export function withCode(words: string): (Node | string)[] {
  return words.split("`").map((piece, index) => (index % 2 ? make("code", {}, piece) : piece));
}

export function formValues(form: HTMLFormElement): Record<string, string> {
  return Object.fromEntries([...new FormData(form)].map(([name, value]) => [name, `${value}`]));
}

/** A line across the top of the page. A later notice of the same topic replaces it. */
export function notify(topic: string, text: string): void {
  withdraw(topic);
  const close = make("button", { className: "plain", onclick: () => withdraw(topic) }, "Dismiss");
  byId("notices").append(make("p", { id: `notice-${topic}` }, make("span", {}, text), close));
}

export function withdraw(topic: string): void {
  document.getElementById(`notice-${topic}`)?.remove();
}
