// What Deskhand can ask of a frame.

const operations = {
  outline: readOutline,
  firstInView,
  namesWithPart,
  part: ({ ref }) => readPart(elementOf(ref)),
  matches({ selector, most }) {
    const all = matchesOf(selector);
    const found = all
      .slice(0, most)
      .map((element) => ({ lines: readPart(element), link: element.href?.toString() ?? null }));
    return { count: all.length, found };
  },
  showing: ({ selector }) => matchesOf(selector).some(isShown),
  html: readHtml,
  marks: drawMarks,
  locate,
  measure,
  reach,
  reachThrough,
  /** Whether the target goes on for `by` pixels all around a point of it. */
  surrounds: ({ ref, point: { x, y }, by }) =>
    [by, -by].every((step) => reaches(elementOf(ref), x + step, y + step)),
  /** Makes the target ready and starts watching, in one round trip. */
  async aim(args) {
    const point = await reach(args);
    watchAction(args);
    return { ...point, had_focus: args.focus ? focusField(args) : null };
  },
  hovered: ({ ref }) => nextFrame().then(() => isHovered(elementOf(ref))),
  dropByScript,
  scroll: scrollAlong,
  watch: watchAction,
  /** With the outline, which a second round trip would have to wait for the page's painting to get. */
  async settle(args) {
    const settled = await settle(args);
    return [settled, args.outline ? readOutline(args) : null];
  },
  field: readField,
  setValue,
  passwordOrigin,
  typePassword,
  wasGivenPassword: () => wasGivenPassword,
  passwordPlaces,
  choose,
  choice: readChoice,
  findOption,
  hasHighlight,
  findRadio,
  /** For a field that may be too small to point at. */
  focusSearch(args) {
    watchAction(args);
    return focusField(args);
  },
  leaveField,
  calendarStep,
  noteCalendars,
  datesBeside,
  /** Many fields settle their value when they are left. Keys that follow still go to it. */
  async commit({ ref }) {
    const field = elementOf(ref);
    field.blur();
    await nextTask();
    if (field.isConnected) field.focus({ preventScroll: true });
  },
  dateParts: ({ ref }) => datePartsOf(elementOf(ref)).map(refOf),
  selectText,
  startParagraph,
  objections: () => objections([]),
  findTable(args) {
    const table = findTable(args);
    return table && refOf(table);
  },
  headersAbove,
  table: readTable,
  scrollTable,
  scrollToRow,
  scrollTableBack,
  takesFiles,
};

globalThis.deskhand = {
  document,
  elementOf,
  possibleHosts,
  adoptRoot,
  /** Answers in JSON text, which every protocol passes on unchanged. */
  async run(operation, args, firstFreeRef) {
    nextRef = Math.max(nextRef, firstFreeRef);
    const from = nextRef;
    let answer;
    try {
      answer = { value: (await operations[operation](args)) ?? null };
    } catch (error) {
      const kind = error instanceof Refusal ? error.kind : 'failed';
      const message =
        error instanceof Refusal ? error.message : `The page could not be read: ${error}`;
      answer = { refusal: { kind, message: message.toWellFormed() } };
    }
    return JSON.stringify([answer, from, nextRef]);
  },
};
