import { createConnection } from 'vscode-languageserver/node';
import { collectGarbageSooner } from '../scan/audit/memory';
import { serve } from './serve';

collectGarbageSooner();
const connection = createConnection();
process.on('exit', serve(connection, { installation: __dirname }));
connection.listen();
