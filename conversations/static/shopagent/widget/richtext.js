import { element } from "./dom.js";

// The little Markdown that policies and models use. Links and images stay as they were written.
const LINE_KINDS = [
  ["table", /^\s*\|/],
  ["ul", /^\s*[-*•]\s+/],
  ["ol", /^\s*\d{1,3}[.)]\s+/],
  ["heading", /^#{1,6}\s+/],
  // A passage gives each row of a table as "Goods: Clocks | Warranty: 2 years".
  ["records", /^(?=[^|]{1,80}: )(?=.* \| )/],
];
const INLINE = /(\*\*[^*\n]{1,200}\*\*|\[[^[\]\n]{1,200}#[\w-]{1,40}\])/;

/** Text as paragraphs, lists and tables. `cite` turns the id in "[returns.md#2]" into a node. */
export function richText(text, cite = (id) => `[${id}]`) {
  const inline = (line) =>
    line.split(INLINE).map((piece, index, pieces) => {
      if (index % 2 === 0) return pieces[index + 1]?.startsWith("[") ? piece.trimEnd() : piece;
      if (piece.startsWith("[")) return cite(piece.slice(1, -1));
      return element("strong", {}, inline(piece.slice(2, -2)));
    });
  return blocksOf(text).map((block) => BLOCKS[block.kind](block, inline));
}

function blocksOf(text) {
  const blocks = [];
  let open = null;
  for (const line of text.split(/\r?\n/)) {
    if (!line.trim()) {
      open = null;
      continue;
    }
    const [kind, marker] = LINE_KINDS.find(([, pattern]) => pattern.test(line)) ?? ["p", ""];
    if (open?.kind !== kind) blocks.push((open = { kind, firstLine: line, lines: [] }));
    open.lines.push(line.replace(marker, ""));
  }
  return blocks;
}

const items = (lines, inline) => lines.map((line) => element("li", {}, inline(line)));

const BLOCKS = {
  p: ({ lines }, inline) => element("p", {}, inline(lines.join("\n"))),
  heading: ({ lines }, inline) => element("p", {}, element("strong", {}, inline(lines.join("\n")))),
  ul: ({ lines }, inline) => element("ul", {}, items(lines, inline)),
  ol: ({ lines, firstLine }, inline) =>
    element("ol", { start: String(parseInt(firstLine, 10)) }, items(lines, inline)),
  table({ lines }, inline) {
    const isRule = (line) => /^[\s|:-]+$/.test(line);
    const rows = lines
      .filter((line) => !isRule(line))
      .map((line) => line.trim().replace(/\|$/, "").split("|"));
    return table(isRule(lines[1] ?? "") ? rows.shift() : null, rows, inline);
  },
  records({ lines }, inline) {
    const rows = lines.map((line) => line.split(" | "));
    const labels = rows[0].map((cell) => cell.slice(0, cell.indexOf(": ") + 2));
    const fits = (row) =>
      row.every(
        (cell, column) => labels[column]?.endsWith(": ") && cell.startsWith(labels[column]),
      );
    if (!rows.every(fits)) return BLOCKS.p({ lines }, inline);
    const values = rows.map((row) => row.map((cell, column) => cell.slice(labels[column].length)));
    return table(
      labels.map((label) => label.slice(0, -2)),
      values,
      inline,
    );
  },
};

function table(names, rows, inline) {
  const row = (tag, cells) =>
    element(
      "tr",
      {},
      cells.map((cell) => element(tag, {}, inline(cell.trim()))),
    );
  const body = rows.map((cells) => row("td", cells));
  return element("div", { class: "table" }, element("table", {}, names && row("th", names), body));
}
