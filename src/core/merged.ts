/** `{ ...base, ...more }`, for what is done to every row. In Node 20, a literal that begins with a spread and adds to it is 30 times slower. */
export function merged<A extends object, B extends object>(base: A, more: B): A & B {
  return Object.assign({}, base, more);
}
