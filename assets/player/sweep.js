// The player for a sweep. `targetFit` is the requested fit. The caption and the table are updated only
// after the picture, so that they always show the same fit.

function initPlayer(container) {
  const lastFit = data.captions.length - 1;
  let targetFit = data.poster;
  let isPlaying = false;
  let isInitialState = true;
  let view, timer;

  const targetGetters = {
    previous_event: () => data.stops.findLast((fit) => fit < targetFit),
    previous: () => (targetFit > 0 ? targetFit - 1 : undefined),
    next: () => (targetFit < lastFit ? targetFit + 1 : undefined),
    next_event: () => data.stops.find((fit) => fit > targetFit),
    ...(data.chosen !== null && { chosen: () => data.chosen }),
  };
  const stepButtons = Object.fromEntries(
    Object.entries(targetGetters).map(([name, getTarget]) => [
      name,
      createButton(name, () => stepToFit(getTarget())),
    ]),
  );
  // Prevent line breaks in an equation.
  const captions = data.captions.map((text) => text.replaceAll(" = ", "\u00a0=\u00a0"));
  const [captionWrapper, caption] = createFixedSizeLine("caption", captions);
  const [noteWrapper, note] = createFixedSizeLine("note", Object.values(data.notes));
  const ticks = data.stops.map((fit) => [fit / (lastFit || 1), "stop"]);
  if (data.chosen !== null) ticks.push([data.chosen / (lastFit || 1), "chosen"]);
  const controls = new Controls(container, {
    onToggle: togglePlayback,
    slider: { max: lastFit, "aria-label": data.words.slider },
    ticks,
    before: [stepButtons.previous_event, stepButtons.previous],
    after: [stepButtons.next, stepButtons.next_event],
    extras: stepButtons.chosen ? [stepButtons.chosen] : [],
    readout: [captionWrapper, noteWrapper],
    onSpeedChange: scheduleNextFit,
  });
  controls.counter.style.minWidth = `${2 * String(lastFit + 1).length + 2}ch`;
  const announcer = createElement("span", { class: "visually-hidden", role: "status" });
  const table = data.rows && createCoefficientTable();
  const pointerHandler = new PointerHandler(container, table, stepToFit);
  container.card.append(announcer, table?.element ?? "");

  const describeFit = (fit) =>
    [data.captions[fit], data.notes[fit]].filter(Boolean).join(data.words.separator);

  function showFit(fit) {
    targetFit = fit;
    controls.setPosition(fit, describeFit(fit));
    for (const name in stepButtons)
      stepButtons[name].setAttribute("aria-disabled", targetGetters[name]() === undefined);
    view.show(fit, onFitShown);
  }

  function onFitShown(fit) {
    caption.textContent = captions[fit];
    note.textContent = data.notes[fit] ?? "";
    note.classList.toggle("chosen", fit === data.chosen);
    controls.counter.textContent = `${fit + 1} / ${lastFit + 1}`;
    table?.show(fit);
    pointerHandler.refresh(fit);
    container.host.dataset.fit = fit;
    if (fit === targetFit) scheduleNextFit();
  }

  /** During playback, display each fit for its duration in the video, and skip fits of duration 0. */
  function scheduleNextFit() {
    clearTimeout(timer);
    if (!isPlaying) return;
    const next = findPlayableFit(targetFit + 1);
    if (next === -1) setPlaying(false);
    else timer = setTimeout(() => showFit(next), (1000 * data.durations[targetFit]) / controls.speed);
  }

  const findPlayableFit = (first) => data.durations.findIndex((seconds, fit) => fit >= first && seconds > 0);

  function setPlaying(value) {
    if (value !== isPlaying) controls.setPlaying(value);
    isPlaying = value;
    clearTimeout(timer);
  }

  function stepToFit(fit) {
    if (fit === undefined) return false;
    isInitialState = false;
    setPlaying(false);
    showFit(fit);
    // Screen readers already announce a focused slider.
    if (!controls.slider.matches(":focus")) announcer.textContent = describeFit(fit);
  }

  function togglePlayback() {
    if (isPlaying) return stepToFit(targetFit);
    const shouldRestart = isInitialState || findPlayableFit(targetFit + 1) === -1;
    isInitialState = false;
    setPlaying(true);
    showFit(shouldRestart ? findPlayableFit(0) : targetFit);
  }

  const createStepHandler = (name) => () => stepToFit(targetGetters[name]());
  // Without focus in the player, the vertical arrows scroll a standalone page.
  const createHighlightHandler = (offset) => () => {
    if (!container.card.matches(":focus-within") || !container.card.querySelector("[data-feature]")) return IGNORED;
    const description = pointerHandler.pinAdjacentFeature(offset);
    announcer.textContent = description || "";
    return description;
  };
  controls.bindKeys({
    ArrowUp: createHighlightHandler(-1),
    ArrowDown: createHighlightHandler(1),
    Escape: () => pointerHandler.clearHighlight() || IGNORED,
    ArrowLeft: createStepHandler("previous"),
    ArrowRight: createStepHandler("next"),
    "Shift+ArrowLeft": createStepHandler("previous_event"),
    "Shift+ArrowRight": createStepHandler("next_event"),
    PageUp: createStepHandler("previous_event"),
    PageDown: createStepHandler("next_event"),
    Home: () => stepToFit(0),
    End: () => stepToFit(lastFit),
    " ": togglePlayback,
    k: togglePlayback,
  });
  controls.slider.addEventListener("input", () => stepToFit(controls.slider.valueAsNumber));
  controls.addSlideChangeListener(() => setPlaying(false));

  function showError() {
    container.picture.replaceChildren(container.image);
    container.card.replaceChildren(container.viewport, controls.alert);
    controls.alert.textContent = data.words.failed;
  }

  container.mountLayout = (layout) => {
    pointerHandler.clearHighlight(); // each layout has its own marks
    view = new (layout.video ? VideoView : SvgView)(layout, container.image.alt, showError);
    container.picture.replaceChildren(view.element);
    showFit(targetFit);
  };
  container.replacePoster();
}
