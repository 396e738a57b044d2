// A comment after each figure contains its version. The browser's cache may have files of another version.

/** Return whether `script` was requested with its version. If not, replace it with one that is. */
function isCurrent(script) {
  let node = script.nextSibling;
  while (node && node.nodeType !== Node.ELEMENT_NODE && !/^ v=\w+ $/.test(node.data)) node = node.nextSibling;
  const query = node?.data?.trim();
  const figure = script.previousElementSibling;
  if (!query || !figure) return true;

  const isUnversioned = (url) => /^(https?|file):/.test(url) && !url.includes(query.slice(2));
  const addVersion = (url) => `${url.split("?")[0]}?${query}`;
  const poster = figure.querySelector("img") ?? figure;
  if (isUnversioned(poster.src)) poster.src = addVersion(poster.src);
  if (isUnversioned(figure.href)) figure.href = addVersion(figure.href);
  if (!isUnversioned(script.src)) return true;
  script.replaceWith(Object.assign(document.createElement("script"), { src: addVersion(script.src) }));
  return false;
}
