// OpenCV's constants, with its values.

// Depths
export const CV_8U = 0;
export const CV_8S = 1;
export const CV_16U = 2;
export const CV_16S = 3;
export const CV_32S = 4;
export const CV_32F = 5;
export const CV_64F = 6;

// Types: a depth and a channel count
export const CV_8UC1 = 0;
export const CV_8UC2 = 8;
export const CV_8UC3 = 16;
export const CV_8UC4 = 24;
export const CV_16UC1 = 2;
export const CV_16UC2 = 10;
export const CV_16UC3 = 18;
export const CV_16UC4 = 26;
export const CV_16SC1 = 3;
export const CV_16SC2 = 11;
export const CV_16SC3 = 19;
export const CV_16SC4 = 27;
export const CV_32SC1 = 4;
export const CV_32SC2 = 12;
export const CV_32SC3 = 20;
export const CV_32SC4 = 28;
export const CV_32FC1 = 5;
export const CV_32FC2 = 13;
export const CV_32FC3 = 21;
export const CV_32FC4 = 29;

// Borders
export const BORDER_CONSTANT = 0;
export const BORDER_REPLICATE = 1;
export const BORDER_REFLECT = 2;
export const BORDER_WRAP = 3;
export const BORDER_REFLECT_101 = 4;
export const BORDER_TRANSPARENT = 5;
export const BORDER_ISOLATED = 16;
export const BORDER_REFLECT101 = 4;
export const BORDER_DEFAULT = 4;

// cvtColor
export const COLOR_BGR2BGRA = 0;
export const COLOR_RGB2RGBA = 0;
export const COLOR_BGRA2BGR = 1;
export const COLOR_RGBA2RGB = 1;
export const COLOR_BGR2RGBA = 2;
export const COLOR_RGB2BGRA = 2;
export const COLOR_RGBA2BGR = 3;
export const COLOR_BGRA2RGB = 3;
export const COLOR_BGR2RGB = 4;
export const COLOR_RGB2BGR = 4;
export const COLOR_BGRA2RGBA = 5;
export const COLOR_RGBA2BGRA = 5;
export const COLOR_BGR2GRAY = 6;
export const COLOR_RGB2GRAY = 7;
export const COLOR_GRAY2BGR = 8;
export const COLOR_GRAY2RGB = 8;
export const COLOR_GRAY2BGRA = 9;
export const COLOR_GRAY2RGBA = 9;
export const COLOR_BGRA2GRAY = 10;
export const COLOR_RGBA2GRAY = 11;
export const COLOR_BGR2YCrCb = 36;
export const COLOR_RGB2YCrCb = 37;
export const COLOR_YCrCb2BGR = 38;
export const COLOR_YCrCb2RGB = 39;
export const COLOR_BGR2HSV = 40;
export const COLOR_RGB2HSV = 41;
export const COLOR_BGR2Lab = 44;
export const COLOR_RGB2Lab = 45;
export const COLOR_HSV2BGR = 54;
export const COLOR_HSV2RGB = 55;
export const COLOR_Lab2BGR = 56;
export const COLOR_Lab2RGB = 57;
export const COLOR_BGR2HSV_FULL = 66;
export const COLOR_RGB2HSV_FULL = 67;
export const COLOR_HSV2BGR_FULL = 70;
export const COLOR_HSV2RGB_FULL = 71;

// threshold
export const THRESH_BINARY = 0;
export const THRESH_BINARY_INV = 1;
export const THRESH_TRUNC = 2;
export const THRESH_TOZERO = 3;
export const THRESH_TOZERO_INV = 4;
export const THRESH_OTSU = 8;
export const THRESH_TRIANGLE = 16;

// adaptiveThreshold
export const ADAPTIVE_THRESH_MEAN_C = 0;
export const ADAPTIVE_THRESH_GAUSSIAN_C = 1;

// normalize
export const NORM_INF = 1;
export const NORM_L1 = 2;
export const NORM_L2 = 4;
export const NORM_L2SQR = 5;
export const NORM_HAMMING = 6;
export const NORM_HAMMING2 = 7;
export const NORM_RELATIVE = 8;
export const NORM_MINMAX = 32;

// morphologyEx
export const MORPH_ERODE = 0;
export const MORPH_DILATE = 1;
export const MORPH_OPEN = 2;
export const MORPH_CLOSE = 3;
export const MORPH_GRADIENT = 4;
export const MORPH_TOPHAT = 5;
export const MORPH_BLACKHAT = 6;
export const MORPH_HITMISS = 7;

// getStructuringElement
export const MORPH_RECT = 0;
export const MORPH_CROSS = 1;
export const MORPH_ELLIPSE = 2;

// Sobel's ksize
export const FILTER_SCHARR = -1;

// resize, the warps and remap
export const INTER_NEAREST = 0;
export const INTER_LINEAR = 1;
export const INTER_CUBIC = 2;
export const INTER_AREA = 3;
export const INTER_LANCZOS4 = 4;
export const INTER_LINEAR_EXACT = 5;
export const INTER_NEAREST_EXACT = 6;
export const WARP_FILL_OUTLIERS = 8;
export const WARP_INVERSE_MAP = 16;

// The columns of connectedComponentsWithStats
export const CC_STAT_LEFT = 0;
export const CC_STAT_TOP = 1;
export const CC_STAT_WIDTH = 2;
export const CC_STAT_HEIGHT = 3;
export const CC_STAT_AREA = 4;

// findContours
export const RETR_EXTERNAL = 0;
export const RETR_LIST = 1;
export const RETR_CCOMP = 2;
export const RETR_TREE = 3;
export const RETR_FLOODFILL = 4;
export const CHAIN_APPROX_NONE = 1;
export const CHAIN_APPROX_SIMPLE = 2;
export const CHAIN_APPROX_TC89_L1 = 3;
export const CHAIN_APPROX_TC89_KCOS = 4;

// distanceTransform
export const DIST_L1 = 1;
export const DIST_L2 = 2;
export const DIST_C = 3;
export const DIST_MASK_PRECISE = 0;
export const DIST_MASK_3 = 3;
export const DIST_MASK_5 = 5;

// matchTemplate
export const TM_SQDIFF = 0;
export const TM_SQDIFF_NORMED = 1;
export const TM_CCORR = 2;
export const TM_CCORR_NORMED = 3;
export const TM_CCOEFF = 4;
export const TM_CCOEFF_NORMED = 5;

// Optical flow
export const OPTFLOW_USE_INITIAL_FLOW = 4;
export const OPTFLOW_LK_GET_MIN_EIGENVALS = 8;
export const OPTFLOW_FARNEBACK_GAUSSIAN = 256;
export const TERM_CRITERIA_COUNT = 1;
export const TERM_CRITERIA_MAX_ITER = 1;
export const TERM_CRITERIA_EPS = 2;
export const TermCriteria_COUNT = 1;
export const TermCriteria_MAX_ITER = 1;
export const TermCriteria_EPS = 2;

// imread
export const IMREAD_UNCHANGED = -1;
export const IMREAD_GRAYSCALE = 0;
export const IMREAD_COLOR = 1;
export const IMREAD_ANYDEPTH = 2;
export const IMREAD_ANYCOLOR = 4;
