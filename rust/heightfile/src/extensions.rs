/// Those of the formats that can be decoded, in lower case. A file's own may be in any case.
pub const EXTENSIONS: [&str; 9] = ["png", "exr", "tif", "tiff", "asc", "hgt", "r16", "raw", "r32"];
