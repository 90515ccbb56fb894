/** Faulty lines in the editor: each is shaded, with what is wrong beneath it. */

import { StateEffect, StateField, type Text } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, WidgetType } from "@codemirror/view";
import { make, withCode } from "./dom";
import type { Place } from "./protocol";

export interface Mark extends Place {
  words: string;
}

class Note extends WidgetType {
  constructor(private words: string) {
    super();
  }

  toDOM(): HTMLElement {
    return make("div", { className: "fault-note" }, ...withCode(this.words));
  }
}

/** The code may have been edited since it ran. This is the nearest line that still reads so. */
export function currentLine(text: Text, place: Place): number | undefined {
  const numbers = Array.from({ length: text.lines }, (_, index) => index + 1);
  const alike = numbers.filter((n) => text.line(n).text.trim().startsWith(place.source.trim()));
  return alike.sort((one, other) => Math.abs(one - place.line) - Math.abs(other - place.line))[0];
}

function decorate(text: Text, marks: Mark[]): DecorationSet {
  const ranges = marks.flatMap((mark) => {
    const number = currentLine(text, mark);
    if (!number) return [];
    const { from, to } = text.line(number);
    const note = Decoration.widget({ widget: new Note(mark.words), block: true, side: 1 });
    return [Decoration.line({ class: "fault" }).range(from), note.range(to)];
  });
  return Decoration.set(ranges, true);
}

export const setMarks = StateEffect.define<Mark[]>();

/** A mark goes when its line is edited, since it may no longer be true. */
export const marksField = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(decorations, { changes, effects, state, startState }) {
    const effect = effects.find((each) => each.is(setMarks));
    if (effect?.is(setMarks)) return decorate(state.doc, effect.value);
    const isUntouched = (position: number) => {
      const { from, to } = startState.doc.lineAt(position);
      return !changes.touchesRange(from, to);
    };
    return decorations.update({ filter: isUntouched }).map(changes);
  },
  provide: (field) => EditorView.decorations.from(field),
});
