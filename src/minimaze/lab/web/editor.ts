/**
 * The editor: CodeMirror, with an undo history for each file. The only text that it adds by itself
 * is the indentation of a new line. It closes no brackets, and never moves a line that is typed.
 */

import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { python } from "@codemirror/lang-python";
import * as language from "@codemirror/language";
import { type Diagnostic, linter, lintGutter } from "@codemirror/lint";
import { highlightSelectionMatches, search, searchKeymap } from "@codemirror/search";
import { EditorState, type Extension, type TransactionSpec } from "@codemirror/state";
import * as view from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { completion } from "./completion";
import { currentLine, type Mark, marksField, setMarks } from "./marks";
import type { Files, Place, Settings, SyntaxFault } from "./protocol";

const { EditorView } = view;
const ESCAPE_MS = 5000;

const colours = language.HighlightStyle.define([
  { tag: tags.keyword, color: "var(--keyword)" },
  { tag: tags.string, color: "var(--pass)" },
  { tag: tags.comment, color: "var(--quiet)", fontStyle: "italic" },
  { tag: [tags.number, tags.bool, tags.null], color: "var(--caution)" },
  {
    tag: [tags.definition(tags.className), tags.function(tags.definition(tags.variableName))],
    color: "var(--accent)",
    fontWeight: "600",
  },
]);

export class Editor {
  onEdit = () => {};
  onFiles = () => {};
  current = "";
  private states = new Map<string, EditorState>();
  private view: view.EditorView;
  private isReplacing = false;

  constructor(
    parent: HTMLElement,
    private settings: Settings,
    private check: (source: string) => Promise<SyntaxFault | undefined>,
  ) {
    this.view = new EditorView({ parent });
  }

  get files(): Files {
    return Object.fromEntries([...this.states].map(([name, state]) => [name, `${state.doc}`]));
  }

  /** Show these files in place of the present ones. Undo brings a file's text back. */
  replace(files: Files): void {
    this.isReplacing = true;
    for (const name of this.states.keys()) if (!(name in files)) this.states.delete(name);
    for (const [name, text] of Object.entries(files)) {
      const state = this.states.get(name);
      if (!state) this.states.set(name, this.newState(name, text));
      else if (`${state.doc}` !== text) this.change(name, { changes: difference(state, text) });
    }
    this.isReplacing = false;
    this.show(this.states.has(this.current) ? this.current : (Object.keys(files)[0] ?? ""));
  }

  show(name: string): void {
    const state = this.states.get(name);
    this.current = name;
    if (state && state !== this.view.state) this.view.setState(state);
    this.onFiles();
  }

  /** Replace the marks that `owner` set before. */
  mark(owner: string, all: Mark[]): void {
    for (const name of this.states.keys()) {
      const marks = all.filter((mark) => mark.file === name);
      this.change(name, { effects: setMarks.of({ owner, marks }) });
    }
  }

  reveal(place: Place, focus: boolean): void {
    const text = this.states.get(place.file)?.doc;
    if (!text) return;
    this.show(place.file);
    const line = text.line(currentLine(text, place) ?? Math.min(place.line, text.lines));
    this.view.dispatch({
      selection: focus ? { anchor: line.from + line.text.search(/\S|$/) } : undefined,
      effects: EditorView.scrollIntoView(line.from, { y: "center" }),
    });
    if (focus) this.view.focus();
  }

  private change(name: string, change: TransactionSpec): void {
    const state = this.states.get(name);
    if (name === this.current) this.view.dispatch(change);
    else if (state) this.states.set(name, state.update(change).state);
  }

  private async lint(text: EditorState["doc"]): Promise<Diagnostic[]> {
    const fault = await this.check(`${text}`);
    if (!fault) return [];
    const line = text.line(Math.min(fault.line, text.lines));
    const from = Math.max(line.from, Math.min(line.from + fault.column, line.to - 1));
    return [{ from, to: line.to, severity: "error", message: fault.message }];
  }

  private newState(name: string, doc: string): EditorState {
    const keys = [
      { key: "Enter", run: newLine, shift: newLine },
      ...defaultKeymap,
      ...searchKeymap,
      ...historyKeymap,
    ];
    const extensions: Extension[] = [
      [view.lineNumbers(), lintGutter(), view.highlightActiveLine(), view.highlightSpecialChars()],
      EditorView.lineWrapping,
      [history(), search({ top: true }), highlightSelectionMatches(), completion(this.settings)],
      [python(), language.syntaxHighlighting(colours), language.bracketMatching()],
      [language.indentUnit.compute(["doc"], indentUnitOf), marksField],
      // Escape lets Tab out, even when it also closes something.
      EditorView.domEventObservers({
        keydown: ({ key }, editor) => {
          if (key === "Escape") editor.setTabFocusMode(ESCAPE_MS);
        },
      }),
      linter((editor) => this.lint(editor.state.doc), { delay: 600 }),
      view.keymap.of([...keys.filter(({ key }) => key !== "Mod-Enter"), indentWithTab]),
      EditorView.contentAttributes.of({ "aria-label": name, tabindex: "0" }),
      EditorView.updateListener.of((update) => {
        this.states.set(name, update.state);
        if (update.docChanged && !this.isReplacing) this.onEdit();
      }),
    ];
    return EditorState.create({ doc, extensions });
  }
}

/** Return the step by which the file indents its first block, or else four spaces. */
function indentUnitOf(state: EditorState): string {
  return /^(?:def|class) .*:\n+( +|\t)\S/m.exec(`${state.doc}`)?.[1] ?? "    ";
}

/** Start a new line with this line's indentation, and one step more after a colon. */
function newLine(editor: view.EditorView): boolean {
  const { state } = editor;
  const { from } = state.selection.main;
  const before = state.sliceDoc(state.doc.lineAt(from).from, from);
  const step = /^[^#]*:\s*(#.*)?$/.test(before) ? state.facet(language.indentUnit) : "";
  const text = `\n${/^\s*/.exec(before)?.[0]}${step}`;
  editor.dispatch(state.replaceSelection(text), { scrollIntoView: true, userEvent: "input" });
  return true;
}

/** Return the smallest change that gives `text`, so that the cursor and other marks stay. */
function difference(state: EditorState, text: string) {
  const old = `${state.doc}`;
  const most = Math.min(old.length, text.length);
  let start = 0;
  let end = 0;
  while (start < most && old[start] === text[start]) start++;
  while (end < most - start && old.at(-1 - end) === text.at(-1 - end)) end++;
  return { from: start, to: old.length - end, insert: text.slice(start, text.length - end) };
}
