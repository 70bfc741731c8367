import { describeConnectedEditor } from '../editor/support/connected-editor';
import { startMlflow } from './support/servers';

describeConnectedEditor('MLflow', startMlflow);
