/** The training loop of heads, stand-ins and tuned layers: AdamW (Loshchilov and Hutter 2019). */

const [MOMENTUM, SMOOTHING] = [0.9, 0.999];

interface Parameter {
  /** The loop changes them in place. */
  readonly values: Float32Array;
  readonly gradient: Float32Array;
}

interface Training<P extends Parameter> {
  readonly steps: number;
  readonly rateAt: (step: number) => number;
  readonly weightDecay?: number;
  /** Gives the parameters, always in one order, with their gradients on that step's batch. */
  readonly differentiate: (step: number) => P[] | Promise<P[]>;
  readonly afterStep: (done: number, parameters: readonly P[]) => unknown;
}

export async function train<P extends Parameter>(training: Training<P>): Promise<void> {
  const { steps, rateAt, weightDecay = 0, differentiate, afterStep } = training;
  const moments: { means: Float32Array; squares: Float32Array }[] = [];
  for (let step = 0; step < steps; step++) {
    const parameters = await differentiate(step);
    const stride = (rateAt(step) * Math.sqrt(1 - SMOOTHING ** (step + 1))) / (1 - MOMENTUM ** (step + 1));
    const kept = 1 - rateAt(step) * weightDecay;
    for (const [place, { values, gradient }] of parameters.entries()) {
      moments[place] ??= { means: new Float32Array(values.length), squares: new Float32Array(values.length) };
      const { means, squares } = moments[place];
      for (let index = 0; index < values.length; index++) {
        const slope = gradient[index] ?? 0;
        const mean = (means[index] = MOMENTUM * (means[index] ?? 0) + (1 - MOMENTUM) * slope);
        const square = (squares[index] = SMOOTHING * (squares[index] ?? 0) + (1 - SMOOTHING) * slope * slope);
        values[index] = kept * (values[index] ?? 0) - (stride * mean) / (Math.sqrt(square) + 1e-8);
      }
    }
    await afterStep(step + 1, parameters);
  }
}
