import type { Layout } from './layout';

/** A row's `label` is what Prodigy proposed, and `accept` what was chosen. Either holds only if the answer is "accept". */
export const prodigy: Layout = {
  tool: 'Prodigy',
  marks: [/^(_input_hash|_task_hash|_view_id)$/],
  text: /^text$/,
  answers: /^user_input$/,
  label: /^(label|accept\[\])$/,
  id: /^_task_hash$/,
  annotator: /^_(annotator|session)_id$/,
  accepted(row) {
    const isRefused = row.some(({ field, spelling }) => field === 'answer' && spelling !== 'accept');
    return isRefused ? row.filter(({ field }) => !prodigy.label.test(field)) : row;
  },
};
