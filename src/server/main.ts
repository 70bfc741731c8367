import { createConnection } from 'vscode-languageserver/node';
import { serve } from './serve';

const connection = createConnection();
process.on('exit', serve(connection, { installation: __dirname }));
connection.listen();
