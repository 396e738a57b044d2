// A Jupyter Book 2 plugin that turns the sweeps and stills that `shrinkage sync` writes into players.
// The build runs `transforms`. The browser loads this same file as a widget, and runs `render`.

const getComment = (node) => node?.value?.match(/^(?:<!--)?\s*(player|still)\b/)?.[1];

async function insertWidgets(tree, file, { selectAll }) {
  // Exports such as PDF cannot draw a widget, so they keep the posters.
  if (process.argv.some((argument) => /^(-a|--(all|pdf|tex|typst|docx|word|md|jats|xml))$/.test(argument))) return;
  const [{ existsSync, readFileSync }, { dirname, relative, resolve }, { fileURLToPath }] = await Promise.all(
    ["fs", "path", "url"].map((name) => import(`node:${name}`)),
  );
  const directory = dirname(resolve(file.path));
  for (const paragraph of selectAll("paragraph", tree)) {
    const index = paragraph.children.findIndex((node) => node.type !== "text" && getComment(node));
    const [image] = selectAll("image", paragraph);
    if (index < 0 || !image) continue;
    const stem = resolve(directory, decodeURI(image.url).replace(/\.png(\?.*)?$/, ""));
    if (!existsSync(`${stem}.js`) || existsSync(`${stem}.vtt`)) continue; // a film keeps its link
    const model = { alt: image.alt, script: readFileSync(`${stem}.js`, "utf8") };
    const esm = relative(directory, fileURLToPath(import.meta.url));
    const anchors = paragraph.children.filter((node) => node.type === "span");
    Object.assign(paragraph, { type: "div", children: [...anchors, { type: "anywidget", esm, model }] });
  }
}

export default {
  name: "Shrinkage",
  transforms: [
    { name: "players", stage: "document", plugin: (_, utils) => (tree, file) => insertWidgets(tree, file, utils) },
  ],
  render({ model, el }) {
    // A script in the widget's shadow root cannot find itself, so the figure goes into the host's light DOM.
    const { host = el } = el.getRootNode();
    const create = (tag, properties) => Object.assign(document.createElement(tag), properties);
    el.append(create("slot"));
    host.replaceChildren(create("img", { alt: model.get("alt") }), create("script", { text: model.get("script") }));
  },
};
