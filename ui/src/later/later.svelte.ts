import { attempt } from '../state/notices.svelte';

/** Code that is not read at the start. */
class Later<Parts> {
  #parts = $state.raw<Parts>();
  #loading: Promise<unknown> | undefined;
  #read: () => Promise<Parts>;

  constructor(read: () => Promise<Parts>) {
    this.#read = read;
  }

  /** Absent for a moment after it is first asked for. */
  get parts() {
    void this.load();
    return this.#parts;
  }

  load(): Promise<unknown> {
    return (this.#loading ??= this.#read().then(
      (parts) => (this.#parts = parts),
      (error: Error) => attempt(Promise.reject(error)),
    ));
  }
}

export const later = new Later(() => import('./parts'));
export const popups = new Later(() => import('./popups'));
