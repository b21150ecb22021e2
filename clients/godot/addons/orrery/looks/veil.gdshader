shader_type spatial;
render_mode unshaded, cull_disabled, depth_draw_never;

uniform vec4 color : source_color;

// Denser at its outline, and thinner near the camera, which often passes through.
void fragment() {
	float outline = pow(1.0 - min(abs(dot(NORMAL, VIEW)), 1.0), 3.0);
	ALBEDO = color.rgb;
	ALPHA = min(color.a * (0.7 + 1.5 * outline), 1.0) * smoothstep(0.3, 2.5, length(VERTEX));
}
