// Deskhand's shortest honest sequences, by task, under the rules in play.mjs.

const load = ['load_tools', { group: 'browser' }];
const go = (url) => ['browser_visit', { url }];
const ref = (page, pattern) => new RegExp(`${pattern}.*?\\[(e\\d+)\\]`).exec(page)[1];

export const SEQUENCES = {
  async 'django-refused'(step, url) {
    await step(load);
    const list = await step(go(url));
    const form = await step(['browser_click', { ref: ref(list, 'link "SO-1042"') }]);
    const enter = (page, field, text) => [
      'browser_type',
      { ref: ref(page, field), text, submit: true },
    ];
    const refused = await step(enter(form, 'spinbutton "Amount', '7200'));
    await step(enter(refused, 'textbox "Approver', 'Dana Whitfield'));
  },
};
