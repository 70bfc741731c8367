/** At even steps. */
export function sampleOf<T>(items: readonly T[], most: number): T[] {
  return items.filter((_, index) => index % Math.ceil(items.length / most) === 0);
}
