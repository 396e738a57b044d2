// Loads the script of each poster that is followed by a "player" or "still" comment.
(() => {
  const loadPlayers = () => {
    const comments = document.createNodeIterator(document.body, NodeFilter.SHOW_COMMENT);
    for (let comment; (comment = comments.nextNode());) {
      const figure = comment.previousElementSibling;
      const poster = figure?.querySelector("img") ?? figure;
      if (!/^ (player|still) $/.test(comment.data) || poster?.tagName !== "IMG") continue;
      const version = comment.nextSibling?.data?.match(/^ (v=\w+) $/)?.[1] ?? "";
      const url = comment.data === " player " ? figure.href : poster.src;
      const script = document.createElement("script");
      script.src = url.replace(/\.\w+(\?.*)?$/, `.js?${version}`);
      figure.after(script);
    }
  };
  if (window.document$)
    window.document$.subscribe(loadPlayers); // for themes that navigate without a reload
  else addEventListener("DOMContentLoaded", loadPlayers);
})();
