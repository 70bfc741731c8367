/** The dataset rules. A line here is all that a new one needs to reach the audit, and every view and report. */
export { trigger, possibleTrigger } from './trigger';
export { leak } from './leak';
export { malformed } from './malformed';
export { rewordedCopy } from './reworded-copy';
export { disguise } from './disguise';
export { rephrasedLeak } from './rephrased-leak';
export { junk } from './junk';
export { label } from './label';
export { spelling } from './spelling';
export { duplicate } from './duplicate';
