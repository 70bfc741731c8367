/** The passage rules. A line here is all that a new one needs to reach every view and report. */
export { characters } from './characters';
export { injection } from './injection';
export { sensitive } from './sensitive';
export { label } from './label';
export { substitution } from './substitution';
