extends PanelContainer
## Sets the terrain's seed and the way its blob is held, and shows the cache's counts.

## In the order of HeightmapDescriptor's STORAGE_ constants.
const STORAGES: Array[String] = [
	"Inline value", "Shared value", "Packed allocation", "Read-only view"
]

@export var terrain: TerrainProvider3D

@onready var _storage: OptionButton = %Storage
@onready var _seed: SpinBox = %Seed
@onready var _counts: Label = %Counts


func _ready() -> void:
	for storage_name in STORAGES:
		_storage.add_item(storage_name)
	_storage.select(terrain.descriptor.storage)
	_storage.item_selected.connect(_set_storage)

	_seed.set_value_no_signal(terrain.descriptor.seed)
	_seed.value_changed.connect(_set_seed)


func _process(_delta: float) -> void:
	var stats: Dictionary = BlobCache.get_stats()
	var id: String = terrain.descriptor.get_blob_id()
	var values: Array = [id.left(16), stats.builds, stats.memory_hits, stats.disk_hits]
	values.append_array([stats.live_blobs, String.humanize_size(stats.live_bytes)])
	_counts.text = "%s…\n%d\n%d\n%d\n%d\n%s" % values


func _set_storage(index: int) -> void:
	terrain.descriptor.set(&"storage", index)


func _set_seed(value: float) -> void:
	terrain.descriptor.seed = int(value)
