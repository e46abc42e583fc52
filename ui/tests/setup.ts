// What jsdom lacks. It lays nothing out, so every element counts as in view and none resizes.

import { beforeEach, vi } from 'vitest';
import { notices } from '../src/state/notices.svelte';
import { toasts } from '../src/state/toasts.svelte';

class Observer {
  observe() {}
  unobserve() {}
  disconnect() {}
}

vi.stubGlobal('ResizeObserver', Observer);
vi.stubGlobal(
  'IntersectionObserver',
  class extends Observer {
    constructor(private callback: (entries: { isIntersecting: boolean }[]) => void) {
      super();
    }

    override observe() {
      queueMicrotask(() => this.callback([{ isIntersecting: true }]));
    }
  },
);
vi.stubGlobal('matchMedia', () => Object.assign(new EventTarget(), { matches: false }));

Element.prototype.scrollIntoView = () => {};
Element.prototype.getClientRects = () => [new DOMRect()] as unknown as DOMRectList;
HTMLDialogElement.prototype.showModal = function () {
  this.open = true;
};

beforeEach(() => {
  toasts.all = [];
  localStorage.clear();
  Object.assign(notices, { failure: '', link: '' });
});
