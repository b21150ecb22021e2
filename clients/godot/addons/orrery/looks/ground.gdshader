shader_type spatial;

// The floating origin moves by multiples of this many metres, so a pattern that repeats after it stays put.
const float PERIOD = 1024.0;

uniform vec3 color : source_color;

varying vec3 spot;

float random(vec3 cell, float cells) {
	uvec3 whole = uvec3(mod(cell, cells));
	uint bits = whole.x * 0x9e3779b1u ^ whole.y * 0x85ebca77u ^ whole.z * 0xc2b2ae3du;
	bits = (bits ^ (bits >> 15u)) * 0x27d4eb2fu;
	return float(bits >> 16u) / 65535.0 - 0.5;
}

float across(vec3 cell, float cells, vec2 share) {
	const vec2 STEP = vec2(1.0, 0.0);
	return mix(mix(random(cell, cells), random(cell + STEP.xyy, cells), share.x),
			mix(random(cell + STEP.yxy, cells), random(cell + STEP.xxy, cells), share.x), share.y);
}

// Value noise, which fades before it gets finer than a pixel.
float noise(vec3 at, float width, float pixel) {
	vec3 cell = floor(at / width);
	vec3 share = smoothstep(0.0, 1.0, at / width - cell);
	float cells = PERIOD / width;
	float value = mix(across(cell, cells, share.xy), across(cell + vec3(0.0, 0.0, 1.0), cells, share.xy), share.z);
	return value / (1.0 + 4.0 * pixel / width);
}

void vertex() {
	spot = (MODEL_MATRIX * vec4(VERTEX, 1.0)).xyz;
}

void fragment() {
	float pixel = length(fwidth(spot));
	float fine = noise(spot, 0.25, pixel);
	float middle = noise(spot, 2.0, pixel) + 0.4 * noise(spot.yzx, 1.0, pixel) + 0.12 * fine;
	float edge = 0.01 + 0.3 * pixel;
	float patches = smoothstep(-edge, edge, middle - 0.14) - smoothstep(-edge, edge, -middle - 0.17);
	vec3 soil = color * mix(vec3(0.84, 0.9, 0.92), vec3(1.08, 1.04, 0.88), UV2.x);
	soil = mix(soil, vec3(0.55, 0.48, 0.4), 0.8 * smoothstep(0.12, 0.3, UV2.y));
	ALBEDO = soil * (1.0 + 0.06 * fine + vec3(0.07, 0.045, 0.01) * patches + 0.16 * noise(spot, 32.0, pixel));
	ROUGHNESS = 1.0;
	SPECULAR = 0.0;
}
