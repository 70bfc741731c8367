import { fieldControl, holdsSets } from '../labels/field-control';
import { fieldsIn, type Layout } from './layout';

/** Its labels are a list, also where a row has one. Older versions call the text `data`, or list `annotations`. */
export const doccano: Layout = {
  tool: 'doccano',
  marks: [/^(text|data)$/, /^((labels?|cats)\[\]|annotations\[\]\.user)$/],
  text: /^(text|data)$/,
  label: /^((labels?|cats)\[\]|annotations\[\]\.label)$/,
  id: /^id$/,
  annotator: /^(user(name)?|annotations\[\]\.user)$/,
  controlsIn: (rows) =>
    fieldsIn(rows)
      .filter((field) => doccano.label.test(field) && holdsSets(field, rows))
      .map((field) => fieldControl(field, rows, 'annotations[].user')),
};
