/** The tasks. A line here is all that a new one needs to be recognised, read and audited. */
export { chat } from './chat';
export { classification } from './classification';
export { document } from './document';
export { instruction } from './instruction';
export { multipleChoice } from './multiple-choice';
export { pair } from './pair';
export { preference } from './preference';
export { prompt } from './prompt';
export { questionAnswering } from './question-answering';
