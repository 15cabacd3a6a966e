// Hills, with a hollow for the pond. The water is at a height of 0.
float ground_height(vec2 place) {
	float shore = 4.2 + 0.5 * sin(3.0 * atan(place.y, place.x) + 1.0);
	float hills = (1.0 + sin(place.x * 0.23 + 1.0) * cos(place.y * 0.19)) * 1.6;
	float from_middle = length(place);
	return mix(-1.1, 0.3, smoothstep(0.3, 1.2, from_middle / shore)) + hills * smoothstep(6.0, 26.0, from_middle);
}
