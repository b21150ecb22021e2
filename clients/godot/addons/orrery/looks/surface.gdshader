shader_type spatial;

const int TILES = 1;
const int CRATE = 2;
const int STRIPES = 3;
const int PAINT = 4;

uniform vec3 color : source_color;
uniform int pattern;
// Of a crate
uniform vec3 size;

varying vec3 spot;

void vertex() {
	spot = VERTEX;
}

void fragment() {
	vec2 pixel = fwidth(UV);
	ALBEDO = color;
	ROUGHNESS = pattern == PAINT ? 0.45 : 1.0;
	SPECULAR = pattern == PAINT ? 0.5 : 0.0;
	if (pattern == TILES) {
		vec2 seam = 1.0 - smoothstep(vec2(0.0), 0.012 + pixel, abs(fract(UV) - 0.5));
		float checker = mod(floor(UV.x + 0.5) + floor(UV.y + 0.5), 2.0);
		ALBEDO *= 1.0 - (0.16 * max(seam.x, seam.y) + 0.07 * checker) / (1.0 + 8.0 * length(pixel));
	} else if (pattern == CRATE) {
		// On a face one of these is zero, and the middle one is the way to the nearest edge.
		vec3 inset = size / 2.0 - abs(spot);
		float edge = max(min(inset.x, inset.y), min(max(inset.x, inset.y), inset.z));
		float batten = 0.13 * min(size.x, min(size.y, size.z));
		ALBEDO *= mix(0.72, 1.0, smoothstep(batten, batten + length(pixel), edge));
	} else if (pattern == STRIPES) {
		// So that it is seen to roll.
		vec3 other = color.r + color.g + color.b > 2.4 ? vec3(0.2) : vec3(0.95);
		float wave = sin(3.0 * atan(spot.z, spot.x));
		ALBEDO = mix(color, other, smoothstep(-0.04, 0.04, wave));
	}
}
