// The player for a still: one SVG image and no controls.

function initPlayer(container) {
  container.mountLayout = (layout) => {
    const view = new SvgView(layout, container.image.alt);
    view.show(0);
    container.picture.replaceChildren(view.element);
  };
  container.replacePoster();
}
