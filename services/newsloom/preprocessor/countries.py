"""Countries and world bodies in English, each with the other words for it and its people."""

# A demonym's plural is implied. Where the name has two words, the one that tells it apart.
_NAMES = """
    afghanistan/afghan africa/african albania/albanian algeria/algerian andorra/andorran
    angola/angolan argentina/argentine/argentinian armenia/armenian asia/asian australia/australian
    austria/austrian azerbaijan/azerbaijani/azeri bahamas/bahamian bahrain/bahraini
    bangladesh/bangladeshi barbados/barbadian belarus/belarusian belgium/belgian belize/belizean
    benin/beninese bhutan/bhutanese bolivia/bolivian bosnia/bosnian botswana brazil/brazilian
    britain/british/briton/uk brunei/bruneian bulgaria/bulgarian burkina/burkinabe
    burundi/burundian cambodia/cambodian cameroon/cameroonian canada/canadian catalonia/catalan
    chad/chadian chechnya/chechen chile/chilean china/chinese colombia/colombian comoros/comorian
    congo/congolese croatia/croatian/croat cuba/cuban cyprus/cypriot czechia/czech
    denmark/danish/dane djibouti/djiboutian ecuador/ecuadorian/ecuadorean egypt/egyptian
    england/english eritrea/eritrean estonia/estonian eswatini/swaziland/swazi ethiopia/ethiopian
    eu europe/european fiji/fijian finland/finnish/finn france/french gabon/gabonese gambia/gambian
    georgia/georgian germany/german ghana/ghanaian greece/greek greenland/greenlandic
    grenada/grenadian guatemala/guatemalan guinea/guinean guyana/guyanese haiti/haitian
    honduras/honduran hungary/hungarian iceland/icelandic india/indian indonesia/indonesian
    iran/iranian iraq/iraqi ireland/irish israel/israeli italy/italian ivorian jamaica/jamaican
    japan/japanese jordan/jordanian kazakhstan/kazakh kenya/kenyan korea/korean kosovo/kosovar
    kurd/kurdish kuwait/kuwaiti kyrgyzstan/kyrgyz lanka/lankan laos/laotian latvia/latvian
    lebanon/lebanese lesotho leone/leonean liberia/liberian libya/libyan lithuania/lithuanian
    luxembourg macedonia/macedonian madagascar/malagasy malawi/malawian malaysia/malaysian
    maldives/maldivian mali/malian malta/maltese mauritania/mauritanian mauritius/mauritian
    mexico/mexican moldova/moldovan monaco mongolia/mongolian montenegro/montenegrin
    morocco/moroccan mozambique/mozambican myanmar/burma/burmese namibia/namibian
    nepal/nepali/nepalese netherlands/dutch nicaragua/nicaraguan niger/nigerien nigeria/nigerian
    norway/norwegian oman/omani pakistan/pakistani palestine/palestinian panama/panamanian
    papua/papuan paraguay/paraguayan peru/peruvian philippines/philippine/filipino poland/polish
    portugal/portuguese qatar/qatari rica/rican romania/romanian russia/russian rwanda/rwandan
    salvador/salvadoran samoa/samoan saudi scotland/scottish/scot senegal/senegalese
    serbia/serbian/serb singapore/singaporean slovakia/slovak slovenia/slovenian/slovene
    somalia/somali soviet/ussr spain/spanish/spaniard sudan/sudanese suriname/surinamese
    sweden/swedish/swede switzerland/swiss syria/syrian taiwan/taiwanese tajikistan/tajik
    tanzania/tanzanian thailand/thai tibet/tibetan timor/timorese togo/togolese tonga/tongan
    trinidad/trinidadian tunisia/tunisian turkey/turkiye/turkish/turk turkmenistan/turkmen
    uae/emirati uganda/ugandan ukraine/ukrainian un uruguay/uruguayan usa/us/american
    uzbekistan/uzbek venezuela/venezuelan vietnam/vietnamese wales/welsh yemen/yemeni
    yugoslavia/yugoslav zambia/zambian zealand/zealander zimbabwe/zimbabwean
"""

COUNTRIES = {
    word: names.split("/")[0]
    for names in _NAMES.split()
    for name in names.split("/")
    for word in ((name, f"{name}s") if len(name) > 3 else (name,))
}

# Two words that are read as one, also with "and" between them.
PHRASES = {
    ("united", "states"): "usa",
    ("united", "kingdom"): "britain",
    ("great", "britain"): "britain",
    ("united", "nations"): "un",
    ("european", "union"): "eu",
    ("soviet", "union"): "soviet",
    ("arab", "emirates"): "uae",
    ("saudi", "arabia"): "saudi",
    ("saudi", "arabian"): "saudi",
    ("czech", "republic"): "czechia",
    ("ivory", "coast"): "ivorian",
    ("cote", "divoire"): "ivorian",
    ("latin", "american"): "america",
    ("south", "american"): "america",
    ("north", "american"): "america",
    ("central", "american"): "america",
    # Places whose names hold the word for another country's people.
    ("american", "samoa"): "americansamoa",
    ("british", "columbia"): "britishcolumbia",
    ("british", "virgin"): "britishvirgin",
    ("french", "guiana"): "guiana",
    ("french", "polynesia"): "polynesia",
    ("indian", "ocean"): "indianocean",
    ("turks", "caicos"): "caicos",
}
