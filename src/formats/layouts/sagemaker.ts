import type { Layout } from './layout';

/** The output manifest of a Ground Truth job. A label's field is named after the job. It has no id, and names no worker. */
export const sageMaker: Layout = {
  tool: 'SageMaker Ground Truth',
  marks: [/^source$/, /-metadata\./],
  text: /^source$/,
  label: /-metadata\.(class-name|class-map\.\d+)$/,
};
