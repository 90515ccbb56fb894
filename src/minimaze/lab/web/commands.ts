/** The problems' `python pacman.py` commands. A lab has no terminal, so each gets a link to Games. */

import { make } from "./dom";

const COMMAND = /^python3? pacman\.py((?: -[palgk] \S+)*)$/;
const FIELDS: Record<string, string> = {
  "-p": "agent",
  "-a": "options",
  "-l": "maze",
  "-g": "ghost",
  "-k": "ghosts",
};

/** A link calls `open` with its command's flags, as fields of the Games form. */
export function linkCommands(open: (fields: Record<string, string>) => void): void {
  for (const block of document.querySelectorAll(".handout pre")) {
    const flags = COMMAND.exec(block.textContent?.trim() ?? "")?.[1];
    if (flags === undefined) continue;
    const pairs = [...flags.matchAll(/(\S+) (\S+)/g)];
    const fields = Object.fromEntries(pairs.map(([, flag = "", value]) => [FIELDS[flag], value]));
    const onclick = () => open(fields);
    block.after(make("button", { className: "link", onclick }, "Set this up under Games"));
  }
}
