import type { InferenceSession } from 'onnxruntime-node';
import { type HeadParameters, PARAMETERS, shapesOf } from '../../fitted/head';
import { buildGradientGraph } from '../../graph/fitted-head';
import type { TrainingBatch } from '../../requests';
import { loadNative, sessionOptions } from '../runtime';

/** The two large products of a training step. They are small beside the encoder's, so they stay on the CPU. */
export class HeadGradients {
  private session: InferenceSession | undefined;

  async of(
    parameters: HeadParameters,
    { features, labels }: TrainingBatch,
    threads: number | undefined,
  ): Promise<HeadParameters> {
    const { InferenceSession, Tensor } = await loadNative('ONNX Runtime', () => import('onnxruntime-node'));
    const options = sessionOptions({ device: 'cpu', precision: 'float32', threads });
    this.session ??= await InferenceSession.create(buildGradientGraph(), options);
    const width = features.length / labels.length;
    const shapes = shapesOf(width, parameters.hiddenBias.length);
    // What came over the channel is a view into a message. The runtime wants arrays of their own.
    const outputs = await this.session.run({
      features: new Tensor('int8', features.slice(), [labels.length, width]),
      labels: new Tensor('float32', labels.slice(), [labels.length, 1]),
      ...Object.fromEntries(PARAMETERS.map((name) => [name, new Tensor(parameters[name].slice(), shapes[name])])),
    });
    return Object.fromEntries(PARAMETERS.map((name) => [name, outputs[`${name}Gradient`]?.data])) as HeadParameters;
  }
}
