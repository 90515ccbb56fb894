/** Completion of the game's names. Only Tab, a click, or an arrow key and then Enter accepts one. */

import {
  acceptCompletion,
  autocompletion,
  type Completion,
  type CompletionContext,
  type CompletionResult,
  currentCompletions,
  selectedCompletion,
  setSelectedCompletion,
} from "@codemirror/autocomplete";
import { localCompletionSource } from "@codemirror/lang-python";
import { syntaxTree } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { type EditorView, keymap } from "@codemirror/view";
import { make, withCode } from "./dom";
import type { ApiGroup, Settings } from "./protocol";

function options(group: ApiGroup): Completion[] {
  return group.members.map(({ name, parameters, doc }) => ({
    label: name,
    detail: parameters,
    info: () => make("div", {}, make("b", {}, `${group.name}. `), ...withCode(doc || group.doc)),
  }));
}

/** Tab takes the chosen name, or else the first. With no list open, it goes on to indent. */
function acceptByTab(view: EditorView): boolean {
  if (!currentCompletions(view.state).length) return false;
  if (!selectedCompletion(view.state)) view.dispatch({ effects: setSelectedCompletion(0) });
  return acceptCompletion(view);
}

export function completion({ api, reserved }: Settings): Extension {
  function groupsAfter(owner: string): ApiGroup[] {
    const named = api.filter((group) => group.name === owner);
    const isOthers = owner === "self" || reserved.includes(`${owner}.py`);
    return named.length || isOthers ? named : api.filter((group) => group.isObject);
  }

  /** The list opens by itself only after a dot, and closes when the name is complete. */
  function afterDot(context: CompletionContext): CompletionResult | null {
    const typed = context.matchBefore(/(\b[A-Za-z_]\w*|[)\]])\.\w*/);
    const around = syntaxTree(context.state).resolveInner(context.pos, -1).name;
    if (!typed || /Comment|String/.test(around)) return null;
    const [owner = "", start = ""] = typed.text.split(".");
    const all = groupsAfter(owner).flatMap(options);
    const matches = all.filter(({ label }) => label.toLowerCase().startsWith(start.toLowerCase()));
    if (!context.explicit && matches.some(({ label }) => label === start)) return null;
    return {
      from: context.pos - start.length,
      options: matches,
      filter: false,
      // Without this the list is switched off for a moment after each key, and Tab would indent.
      update: (_list, _from, _to, later) => afterDot(later),
    };
  }

  const names = (context: CompletionContext) =>
    afterDot(context) ?? (context.explicit ? localCompletionSource(context) : null);
  return [
    autocompletion({
      override: [names],
      selectOnOpen: false,
      interactionDelay: 0,
      icons: false,
    }),
    keymap.of([{ key: "Tab", run: acceptByTab }]),
  ];
}
