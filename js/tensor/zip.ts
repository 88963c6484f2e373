// The part of fflate that is bundled.
export { type UnzipFileInfo, unzipSync, zipSync } from 'fflate/browser';
