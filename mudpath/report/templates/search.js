// A table's search box: words, "phrases" and tests of columns, such as: wnt q<0.05 coverage>50%

const SIGNS = {
  "<": (a, b) => a < b, "<=": (a, b) => a <= b, "≤": (a, b) => a <= b,
  ">": (a, b) => a > b, ">=": (a, b) => a >= b, "≥": (a, b) => a >= b,
  "=": (a, b) => a === b, "==": (a, b) => a === b, "!=": (a, b) => a !== b, "≠": (a, b) => a !== b,
};
const TEST = /(?<=^|\s)([a-z]\w*)\s*(<=|>=|==|!=|[<>=≤≥≠])\s*("[^"]*"|[^\s%]*(?:\s?%)?)/g;
const LONGEST_WHOLE_WORD = 2;

class NotUnderstood extends Error {}

const escaped = (text) => text.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");

const unquoted = (text) => text.replace(/^"|"$/g, "");

const wholeWords = (text) => new RegExp(`(?<![\\p{L}\\p{N}])${escaped(text)}(?![\\p{L}\\p{N}])`, "u");

// A comma separates thousands, as in the tables, unless it can only be a decimal mark.
function numberOf(text) {
  const digits = text.replace("−", "-").replace(/\s?%$/, "e-2");
  const plain = /^-?[1-9]\d{0,2}(,\d{3})+(?!\d)/.test(digits) ? digits.replaceAll(",", "") : digits.replace(",", ".");
  return plain ? Number(plain) : NaN;
}

// The rows in which some text column has a level that `passes`, by its key or as it is shown.
function havingText(report, columns, passes) {
  const found = columns.map((column) => column.levels.map((level) =>
    passes(level.toLowerCase()) || passes(shownAs(report, column, level).toLowerCase())));
  return (row) => columns.some((column, place) => found[place][column.values[row]]);
}

// Where there is no column q, it stands for any of q_together, q_exclusive and the like.
function columnTest(report, columns, name, sign, operand, notes) {
  const numeric = columns.filter((column) => !column.levels && !column.draw);
  const own = columns.find((column) => column.name.toLowerCase() === name);
  if (own?.levels) {
    if (/[<>≤≥]/.test(sign)) throw new NotUnderstood(`${own.name} holds text, so use = or !=`);
    const isNamed = havingText(report, [own], (text) => [operand, unquoted(operand)].includes(text));
    return (row) => SIGNS[sign](isNamed(row), true);
  }
  const tested = own ? [own] : numeric.filter((column) => column.name.toLowerCase().startsWith(`${name}_`));
  if (!tested.length) {
    throw new NotUnderstood(`there is no column ${name}. Numbers are in ${numeric.map((c) => c.name).join(", ") || "none"}`);
  }
  const number = numberOf(operand);
  if (Number.isNaN(number)) throw new NotUnderstood(`${name}${sign} needs a number`);
  if (!own) notes.push(`${name} means ${tested.map((column) => column.name).join(" or ")}.`);
  return (row) => tested.some(({ values }) => values[row] !== null && SIGNS[sign](values[row], number));
}

// Every term must hold. Returns the rows that are left, and what to say of how it was read.
function searched(report, columns, rows, query) {
  const texts = columns.filter((column) => column.levels), tests = [], notes = [];
  let rest = query.toLowerCase().replace(/[“”]/g, '"');
  // A label of several words, such as Luminal A, is not to be found a word at a time.
  for (const column of texts.filter(({ name }) => MENUS.includes(name))) {
    const labels = column.levels.map((level) => level.toLowerCase()).filter((label) => /\s/.test(label));
    const label = labels.sort((a, b) => b.length - a.length).find((one) => wholeWords(one).test(rest));
    if (!label) continue;
    rest = rest.replace(new RegExp(`(?:${column.name}\\s*(==?|!=|≠)\\s*)?"?${wholeWords(label).source}"?`, "u"), (_, sign = "=") => {
      tests.push(columnTest(report, columns, column.name, sign, label, notes));
      return " ";
    });
  }
  const isInTable = (term) => texts.some((column) => column.levels.some((level) => level.toLowerCase().includes(term)));
  rest = rest.replace(TEST, (term, name, sign, operand) => {
    if (isInTable(term)) return term;
    tests.push(columnTest(report, columns, name, sign, operand, notes));
    return " ";
  });
  for (const term of (rest.match(/"[^"]+"|\S+/g) ?? []).map(unquoted)) {
    if (/[<>=≤≥≠]/.test(term) && !isInTable(term)) throw new NotUnderstood("write a test as column<number");
    const word = term.length <= LONGEST_WHOLE_WORD && wholeWords(term);
    tests.push(havingText(report, texts, (text) => (word ? word.test(text) : text.includes(term))));
  }
  return { rows: rows.filter((row) => tests.every((test) => test(row))), note: notes.join(" ") };
}
