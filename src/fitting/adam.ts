const [MOMENTUM, SMOOTHING] = [0.9, 0.999];

/** AdamW (Loshchilov and Hutter, "Decoupled Weight Decay Regularization") for one array, which it changes in place. */
export class Adam {
  private readonly means: Float32Array;
  private readonly squares: Float32Array;
  private steps = 0;

  constructor(
    private readonly values: Float32Array,
    private readonly decay: number,
  ) {
    this.means = new Float32Array(values.length);
    this.squares = new Float32Array(values.length);
  }

  step(gradients: Float32Array, rate: number): void {
    const { values, means, squares } = this;
    const stride = (rate * Math.sqrt(1 - SMOOTHING ** ++this.steps)) / (1 - MOMENTUM ** this.steps);
    const kept = 1 - rate * this.decay;
    for (let index = 0; index < values.length; index++) {
      const gradient = gradients[index] ?? 0;
      const mean = (means[index] = MOMENTUM * (means[index] ?? 0) + (1 - MOMENTUM) * gradient);
      const square = (squares[index] = SMOOTHING * (squares[index] ?? 0) + (1 - SMOOTHING) * gradient * gradient);
      values[index] = kept * (values[index] ?? 0) - (stride * mean) / (Math.sqrt(square) + 1e-8);
    }
  }
}
