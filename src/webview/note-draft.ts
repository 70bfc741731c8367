/** A note that is being typed. Its field has the keyboard at once, while earlier keys may still decide which line it is for. */
export class NoteDraft {
  private text: string;
  private hasEnded = false;
  private end: (isKept: boolean) => void = () => undefined;
  private readonly ended = new Promise<boolean>((resolve) => (this.end = resolve));
  /** What the field held at first. */
  private readonly start: string;

  constructor(private readonly field: HTMLInputElement) {
    this.text = this.start = field.value;
  }

  get finished(): string | undefined {
    return this.hasEnded ? this.text : undefined;
  }

  finish(isKept: boolean): void {
    if (!this.hasEnded) this.text = this.field.value;
    this.hasEnded = true;
    this.end(isKept);
  }

  /**
   * To be called once the line is known. Gives the finished note, unless it was given up or is as it was.
   * @param saved that line's note, to which the typing is added.
   */
  async continuing(saved: string): Promise<string | undefined> {
    const typed = this.hasEnded ? this.text : this.field.value;
    if (saved !== this.start) {
      this.text = saved + (typed.startsWith(this.start) ? typed.slice(this.start.length) : typed);
      if (!this.hasEnded) this.field.value = this.text;
    }
    return (await this.ended) && this.text.trim() !== saved ? this.text : undefined;
  }
}
