/** Marked lines in the editor. Each is shaded, and a panel below the code says why. */

import { StateEffect, StateField, type Text } from "@codemirror/state";
import {
  Decoration,
  type DecorationSet,
  EditorView,
  type Panel,
  showPanel,
} from "@codemirror/view";
import { make, withCode } from "./dom";
import type { Place } from "./protocol";

export interface Mark extends Place {
  words: string;
  /** Advice is shaded more gently than a fault. */
  isAdvice?: boolean;
}

/** Replaces the marks of one owner: a question, or the Games tab. */
export const setMarks = StateEffect.define<{ owner: string; marks: Mark[] }>();

/** Return the nearest line that still has the place's text, as the code may have been edited. */
export function currentLine(text: Text, place: Place): number | undefined {
  const numbers = Array.from({ length: text.lines }, (_, index) => index + 1);
  const alike = numbers.filter((n) => text.line(n).text.trim().startsWith(place.source.trim()));
  return alike.sort((one, other) => Math.abs(one - place.line) - Math.abs(other - place.line))[0];
}

function shade(text: Text, owner: string, marks: Mark[]) {
  return marks.flatMap((mark) => {
    const number = currentLine(text, mark);
    const decoration = Decoration.line({ class: mark.isAdvice ? "advice" : "fault", owner, mark });
    return number ? decoration.range(text.line(number).from) : [];
  });
}

/** Editing a line removes its mark, which may no longer be true. */
export const marksField = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(before, { changes, effects, state, startState }) {
    const isUntouched = (position: number) => {
      const { from, to } = startState.doc.lineAt(position);
      return !changes.touchesRange(from, to);
    };
    let marks = before.update({ filter: isUntouched }).map(changes);
    for (const effect of effects) {
      if (!effect.is(setMarks)) continue;
      const { owner } = effect.value;
      const add = shade(state.doc, owner, effect.value.marks);
      marks = marks.update({
        filter: (_from, _to, { spec }) => spec.owner !== owner,
        add,
        sort: true,
      });
    }
    return marks;
  },
  provide: (field) => [
    EditorView.decorations.from(field),
    showPanel.from(field, (marks) => (marks.size ? notePanel : null)),
  ],
});

/**
 * Shows the words of the mark that is nearest to the cursor. They stay outside the editable text:
 * if the user types next to an element that is not text, a browser may delete a line break.
 */
function notePanel(view: EditorView): Panel {
  const dom = make("div", { id: "mark-note", tabIndex: 0, role: "note" });
  function update(): void {
    const { doc, selection } = view.state;
    const all: { line: number; mark: Mark }[] = [];
    view.state.field(marksField).between(0, doc.length, (from, _to, { spec }) => {
      all.push({ line: doc.lineAt(from).number, mark: spec.mark });
    });
    const distance = (line: number) => Math.abs(line - doc.lineAt(selection.main.head).number);
    const [nearest] = all.sort((one, other) => distance(one.line) - distance(other.line));
    if (!nearest) return;
    dom.classList.toggle("advice", !!nearest.mark.isAdvice);
    dom.replaceChildren(
      make("b", {}, `About line ${nearest.line}: `),
      ...withCode(nearest.mark.words),
    );
  }
  update();
  return { dom, update };
}
