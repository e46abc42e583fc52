import { messageOf } from '../lib/words';

/** A value that is asked of the core. Of several requests, only the latest counts. */
export class Remote<Value> {
  value = $state.raw<Value>();
  error = $state('');
  #request: () => Promise<Value>;
  #latest = 0;

  constructor(request: () => Promise<Value>) {
    this.#request = request;
  }

  load = async (): Promise<void> => {
    const mine = ++this.#latest;
    try {
      const value = await this.#request();
      if (mine === this.#latest) this.set(value);
    } catch (error) {
      if (mine === this.#latest) this.error = messageOf(error);
    }
  };

  set(value: Value): void {
    this.#latest++;
    this.value = value;
    this.error = '';
  }
}

/** A form's request: one at a time, with its failure kept for showing beside the form. */
export class Task {
  busy = $state(false);
  error = $state('');
  done = $state('');

  /** `done` is what to show once it has worked. */
  async run(action: () => Promise<unknown>, done = ''): Promise<void> {
    if (this.busy) return;
    this.busy = true;
    this.error = this.done = '';
    try {
      await action();
      this.done = done;
    } catch (error) {
      this.error = messageOf(error);
    } finally {
      this.busy = false;
    }
  }

  /** For a form's `onsubmit`. */
  submit(action: () => Promise<unknown>, done?: string): (event: Event) => void {
    return (event) => {
      event.preventDefault();
      void this.run(action, done);
    };
  }
}
