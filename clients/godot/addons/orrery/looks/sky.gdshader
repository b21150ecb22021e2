shader_type sky;

uniform vec3 up = vec3(0.0, 1.0, 0.0);
// How far below level the horizon is, in radians.
uniform float dip;
uniform vec3 zenith : source_color;
uniform vec3 horizon : source_color;

void sky() {
	float elevation = max(asin(clamp(dot(EYEDIR, up), -1.0, 1.0)) + dip, 0.0);
	COLOR = mix(zenith, horizon, exp(-1.9 * elevation));
	float sun = max(dot(EYEDIR, LIGHT0_DIRECTION), 0.0);
	COLOR += LIGHT0_COLOR * (smoothstep(0.9992, 0.9995, sun) + 0.25 * pow(sun, 60.0));
}
