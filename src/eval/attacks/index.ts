import { bae } from './bae';
import { deepWordBug } from './deepwordbug';
import { pwws } from './pwws';

export const RECIPES = { pwws, bae, deepwordbug: deepWordBug };
