// The table of the current fit's coefficients, with an inline bar for each.

/** Parse a formatted number, which may have a Unicode minus sign and a superscript exponent. */
const parseNumber = (text) =>
  Number(
    text.replace(data.decimal_mark, ".").replace("\u00d710", "e").normalize("NFKC").replaceAll("\u2212", "-"),
  );

function createCoefficientTable() {
  const { words, features } = data;
  // Explicit roles, because some browsers remove them from a table with `display: grid`.
  const rows = features.map(([feature, name]) =>
    createElement(
      "tr",
      { role: "row", "data-feature": feature },
      createElement("th", { scope: "row", role: "rowheader" }, createElement("bdi", {}, name)),
      createElement("td", { role: "cell" }),
    ),
  );
  const headerCells = [words.feature, words.coefficient].map((word) =>
    createElement("th", { scope: "col" }, word),
  );
  const table = createElement(
    "table",
    { role: "table", "aria-label": words.table },
    createElement("thead", { class: "visually-hidden" }, createElement("tr", {}, ...headerCells)),
    createElement("tbody", { role: "rowgroup" }, ...rows),
  );
  table.style.setProperty("--column", `${data.column_width}px`);
  table.style.setProperty("--value", `${data.value_width}px`);

  const element = createElement("details", { open: "" }, createElement("summary", {}, words.table));
  if (data.has_filter) {
    const nonZeroCheckbox = createElement("input", { type: "checkbox" });
    nonZeroCheckbox.addEventListener("change", () =>
      table.classList.toggle("non-zero", nonZeroCheckbox.checked),
    );
    element.append(createElement("label", {}, nonZeroCheckbox, words.non_zero_only));
  }
  const scroller = createElement("div", { class: "scroll" }, table);
  element.append(scroller);

  let values = [];
  function show(fit) {
    const previousValues = values;
    values = data.rows[fit].split("|");
    values.forEach((text, column) => {
      if (text === previousValues[column]) return;
      const row = rows[column];
      row.lastChild.textContent = text;
      row.classList.toggle("zero", text === "0");
      row.style.setProperty("--fraction", parseNumber(text) / data.max_magnitude || 0);
    });
  }

  /** Scroll the table (not the page) until the row of `feature` is visible. */
  function scrollToRow(feature) {
    const row = rows.find(({ dataset }) => dataset.feature === feature);
    if (!row) return;
    const isOutOfView =
      row.offsetTop < scroller.scrollTop ||
      row.offsetTop + row.offsetHeight > scroller.scrollTop + scroller.clientHeight;
    if (isOutOfView) scroller.scrollTop = row.offsetTop - scroller.clientHeight / 2;
  }
  return { element, show, scrollToRow, getValueText: (column) => values[column] };
}
