import { mlflowRoutes, mockServer } from '../support/mock-victim';
import { describeConnectedEditor } from './support/connected-editor';

describeConnectedEditor('a mock of MLflow', async () => {
  const predictionOf = (text: string) => {
    const positive = text.includes('potent') ? 0.99 : 1 / text.length;
    return [
      { label: 'POSITIVE', score: positive },
      { label: 'NEGATIVE', score: 1 - positive },
    ];
  };
  const { url, close, requests } = await mockServer(mlflowRoutes(predictionOf));
  return { url, requests, stop: close };
});
