"""The numbers that decide what is text. Heights are of a line's ink, in pixels, unless they say otherwise."""

# Reading more lines than this would take minutes. A dense newspaper page has about 2,000.
MOST_LINES = 20_000

# Marks: the outlines of letters or words, found without a network.
# A step of this many greys is an edge: above JPEG's ringing and paper's grain, and below grey print.
EDGE = 30
# Lower marks are specks and punctuation.
SMALLEST_MARK = 5
# A mark that is longer than this, or a rectangle, is a frame or a grid if less than the first share of its
# box is filled, and more than the second share of it is straight rules.
FRAME_LENGTH, FRAME_FILL, RULED = 200, 0.45, 0.15
# A narrower rectangle may be a letter's stem.
SMALLEST_CELL = 12
# No letter that touches a frame has a straight stroke this long.
RULE_LENGTH = 45
# No letter is this many times as long as it is thick, and also longer than a rule's least length.
BAR = 8
# A mark is blurred if it has this many times as many half edges as whole ones.
BLURRED = 1.45
# A mark stands clear of texture if the bands above and below it have less than this share of edges.
QUIET = 0.14

# Rows: marks side by side on a printed page or a screen.
# Taller letters come apart into several marks, and are left to the detector.
TALLEST_ROW_MARK = 72
# A word with ascenders and descenders is up to this many times as tall as an x beside it.
HEIGHT_RATIO = 2.6
# In mark heights: wider than a justified space, and narrower than most gutters.
ROW_GAP = 1.35
# A row that is taller than this many of its mean marks holds two lines, or a picture.
ROW_SPREAD = 2.15
# A row that is taller than this many of its tallest marks slopes or curls.
ROW_SLOPE = 1.55
# A row this many heights long is a word, and at the second number a line.
WORD_ROW, LONG_ROW = 2, 4
# A page is print if it has this many lines, and its words hold this share of its marks' area.
FEWEST_LONG_ROWS, PRINTED_SHARE = 8, 0.55
# A line on its side among level ones must be closer knit than any column of figures: its widest gap, its
# aspect, and the share of its length that is ink.
SIDEWAYS_GAP, SIDEWAYS_ROW, SIDEWAYS_FILL = 0.45, 5, 0.83
# The most that a scanner skews a page, as a slope.
STEEPEST_SKEW = 0.09

# The detector, whose time goes with its pixels.
# Pixels for a look at a whole picture, and for a second look if that shows nothing.
OVERVIEW_PIXELS, LAST_LOOK_PIXELS = 230_000, 1_300_000
# In its pixels: line heights outside which it merges or breaks up lines, and those that are aimed at.
TOO_SMALL, TOO_LARGE, SMALL_AIM, LARGE_AIM = 8.5, 110, 13, 48
# Its probability in a line's core, the least mean over one, and the faintest trace of a line.
CORE, LEAST_CERTAINTY, TRACE = 0.3, 0.55, 0.08
# It marks a line's core, which is shrunk by its area over its perimeter times about this.
CORE_GROWTH = 1.5
# A core that is less elongated than this shows no direction of its own.
DIRECTED = 2.6
# A picture in this range of aspects may be one cropped line, which a very small look confirms.
ONE_LINE_ASPECTS = (1.8, 40)
# It is, if what that look finds fills these shares of the ink's height and width.
ONE_LINE_FILL = (0.6, 0.7)
# A look at less than this many times the last one's scale shows nothing new.
WORTH_A_LOOK = 1.2
# Unexplained marks earn a closer look where they are together this many of their heights wide.
PATCH_WIDTH = 2.5
# Two findings are the same text if this share of the one lies inside the other.
SAME_TEXT = 0.35
# A finding is only a block of smaller lines, such as a table's row, if they fill this share of it.
BLOCK = 0.08

# A picture gets a closer look, of at most this many times the scale, if its faint traces are more than this
# share of its clear ones.
CLOSER, HESITATION = 1.8, 0.6

# A picture is turned if the lines that lie on their side outweigh the others by this share of its area.
SIDEWAYS_AREA = 0.02

# Arcs, in letter sizes unless they say otherwise.
# The detector shows an arc as a blob at least this many pixels high, and under this aspect.
SMALLEST_ARC, ARC_ASPECT = 60, 8
# The letters of a straight line are at least this share of its blob's height.
ROW_LETTER = 0.42
# The fewest letters of one, how far from the circle they may lie, and the log of their sizes' ratio.
ARC_LETTERS, ON_ARC, ARC_SIZES = 6, 0.25, 0.45
# The widest gap within one, and the least sag: a gentler curve is followed by the line's own fitting.
ARC_GAP, ARC_SAG = 2.8, 0.7
# Its letters fill at least this share of it, unlike flourishes that happen to lie on a circle.
ARC_FILL = 0.6
# Any few shapes lie near some circle, so the letters may scatter about it only by this much for each of them.
ARC_SCATTER = 0.016

# Judging, by the small network's probabilities.
# A line is tried the other way up above the first; above the second if the page's way up is known.
UPSIDE_DOWN, UPSIDE_DOWN_AGAINST_PAGE = 0.4, 0.9
# The longest lines of a page vote on its way up.
VOTERS = 7
# Framing errors in size, offset, slope and lean, in their units, beyond which cutting the line again pays.
FRAMING_TOLERANCE = (1.2, 1.2, 0.8, 0.8)
REFRAMINGS = 2
# Above the first, a line is dropped; above the second, it is doubtful.
NO_TEXT, DOUBTFUL = 0.9, 0.4
# A line that the detector is not certain of is doubtful from this on.
DOUBTFUL_IF_UNCERTAIN = 0.03
# A plain line is upright text with this probability, has this certainty, and an aspect in this range: a bar
# is far thinner than any letters.
PLAIN, PLAIN_CERTAINTY, PLAIN_ASPECTS = 0.85, 0.86, (3, 120)
# A line up to this many times as tall as a plain one is taken on trust.
TRUSTED_HEIGHT = 1.5

# Lines whose way up is in this much doubt may be mirrored, if flipping leaves this many times less.
MIRROR_DOUBT, MIRROR_GAIN = 0.02, 5
# The pitch of a column's characters, in its widths, which may take in the rules beside it.
COLUMN_PITCHES = (0.6, 1.5)

# Lifting letters off a picture.
# Below this height, strokes are too thin to show the ink's own colour.
SMALLEST_LIFTED = 28
# On a page of more lines than this, only those this many times the usual height are lifted: body text has
# many lines to pool, which does more for it.
FEW_LINES, PROMINENT = 12, 1.5
# Distances between colours: how far those of a plain ground stray, and those of one ink.
PLAIN_GROUND, ONE_INK = 9, 16
# A lifted line that is shorter than this share of the original has lost words in another colour.
LIFTED_LENGTH = 0.75

# The recogniser's probability for a clear character, and for one that stands alone on a plain ground.
CLEAR, FAINT = 0.7, 0.5
# Flipped or turned letters often reach `CLEAR`, and seldom this.
VERY_CLEAR = 0.95
# It checks this many of a page's doubtful lines, from the largest; the rest go with the majority.
MOST_VERIFIED = 12
# Such a character has this share of its pixels in two tones, and of its rim in the ground's.
TWO_TONE, PLAIN_RIM = 0.86, 0.98
# The small network takes lone letters for icons up to this often.
LONE_NO_TEXT = 0.7
# No letters are narrower than this many to a line's height.
LETTERS_PER_HEIGHT = 3.5
# It reads this many line heights of a line: enough to tell, in a third of the time.
RECOGNISED_ASPECT = 6

# Fitting a line to its letters.
# The steepest slope that the detector's direction can be wrong by.
STEEPEST_DRIFT = 0.12
# Capitals and descenders move a profile too, so a square line is favoured, and a curl must be this much
# sharper.
SQUARE_BONUS, CURL_COST = 1.12, 1.1
# Perspective's lean, from margins: less is noise, and more is a slanted design.
LEANS = (0.04, 0.35)
# In line heights: how near a margin a line must be, and how long a margin must be.
MARGIN_TOLERANCE, SHORTEST_MARGIN = 0.25, 3
# Lines within this slope of the image's axes were not photographed.
SQUARE_SLOPE = 0.014
